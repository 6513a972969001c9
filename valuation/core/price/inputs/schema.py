"""Turns descriptions of parcels into one matrix of numbers, the same way every time."""

import re
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from parcels.core.geometry import ground_metres
from parcels.core.roles import ATTRIBUTE
from parcels.core.text import as_text, loose_key
from valuation.core.buildings import is_bare
from valuation.core.frames import FeatureFrame
from valuation.core.price.inputs.grades import place_among
from valuation.core.price.inputs.numbers import as_numbers

# A number this many ranges beyond those sold is a slip, and counts as blank.
SLIP_RANGES = 3
# Many sales in the year of construction are of the lot or a shell. A column of their own keeps
# them from lowering the price of finished new buildings.
DERIVED = NO_BUILDING, BUILT_THAT_YEAR = "no_building", "built_that_year"
_OF_THE_BUILDING = ("living_area", "year_built")
# Columns of the matrix that every schema has, before its numbers and categories.
EAST, NORTH, YEAR, WEAR = range(4)
PLACE = [EAST, NORTH]
_LEADING = 4
# Rolls write 0 where these do not apply.
_ZERO_IS_BLANK = re.compile(r"year|yr|jahr|living_area|lot_area")


@dataclass
class Schema:
    """Blanks are NaN. A category is the position of its level, and NaN when no sale had it."""

    # Each with the least and the most that is believed.
    numbers: dict[str, tuple[float, float]]
    categories: dict[str, list[str]]
    origin: tuple[float, float] | None
    # Market time is held at its last known level beyond the first and the last sale.
    years: tuple[float, float] | None
    has_wear: bool
    wear_column: str
    # Only the published networks take picture vectors as columns.
    vector_width: int = 0
    labels: dict[str, str] = field(default_factory=dict)
    # The inputs that move a price one way only: 1 if it rises with them, -1 if it falls.
    directions: dict[str, int] = field(default_factory=dict)
    # How many of a category's first levels are grades, from worst to best.
    ranked: dict[str, int] = field(default_factory=dict)
    # The counts and areas that the roll leaves blank where there is none.
    blank_is_none: list[str] = field(default_factory=list)
    units: dict[str, str] = field(default_factory=dict)
    # What people read in place of the office's own names, which are the `labels`.
    titles: dict[str, str] = field(default_factory=dict)

    @cached_property
    def columns(self) -> dict[str, int]:
        return {name: n for n, name in enumerate([*self.numbers, *self.categories], _LEADING)}

    @property
    def number_columns(self) -> list[int]:
        return [self.columns[name] for name in self.numbers]

    @property
    def category_columns(self) -> list[int]:
        return [self.columns[name] for name in self.categories]

    @property
    def vector_columns(self) -> slice:
        return slice(_LEADING + len(self.columns), None)

    def groups(self) -> dict[str, list[int]]:
        """The columns behind each thing that can drive a value."""
        columns = dict(self.columns)
        location = [
            *(PLACE if self.origin else []),
            *([columns.pop("neighborhood")] if "neighborhood" in columns else []),
        ]
        start = _LEADING + len(self.columns)
        groups = {
            "location": location,
            "condition": [WEAR] if self.has_wear else [],
            **{name: [column] for name, column in columns.items()},
            "pictures": list(range(start, start + self.vector_width)),
        }
        return {name: group for name, group in groups.items() if group}

    def label(self, name: str) -> str:
        return self.labels.get(name) or name.removeprefix(ATTRIBUTE).replace(
            "property_", ""
        ).replace("_", " ")

    def title(self, name: str) -> str:
        return self.titles.get(name) or self.label(name)

    def encode(self, parcels: FeatureFrame, vectors: np.ndarray | None = None) -> np.ndarray:
        matrix = np.full(
            (len(parcels), _LEADING + len(self.columns) + self.vector_width), np.nan, "float32"
        )
        parcels = with_building_marked(parcels)
        if self.origin:
            east, north = (
                parcels[n].to_numpy() - o
                for n, o in zip(("longitude", "latitude"), self.origin, strict=True)
            )
            matrix[:, PLACE] = ground_metres(east, north, self.origin[1])
        matrix[:, YEAR] = self.market_time(decimal_years(parcels["date"]).to_numpy())
        if self.has_wear:
            matrix[:, WEAR] = parcels[self.wear_column]
        for name in filter(parcels.__contains__, self.numbers):
            matrix[:, self.columns[name]] = self._believed(name, read_numbers(parcels[name], name))
        for name in filter(parcels.__contains__, self.categories):
            matrix[:, self.columns[name]] = self._positions(name, parcels[name])
        if self.vector_width and vectors is not None:
            matrix[:, self.vector_columns] = vectors
        return matrix

    def _believed(self, name: str, values: pd.Series) -> pd.Series:
        if name in self.blank_is_none:
            values = values.fillna(0)
        # Blanking a huge number would price it below a large one.
        if name in self.directions:
            return values.clip(*self.numbers[name])
        return values.where(values.between(*self.numbers[name]))

    def _positions(self, name: str, column: pd.Series) -> np.ndarray:
        levels, keys = self.categories[name], category_keys(column)
        positions = pd.Index(category_keys(pd.Series(levels))).get_indexer(keys).astype("float32")
        is_new = positions < 0
        positions[is_new] = np.nan
        if name in self.ranked and is_new.any():
            order = levels[: self.ranked[name]]
            places = {key: place_among(key, order) for key in keys[is_new].dropna().unique()}
            positions[is_new] = keys[is_new].map(places).astype("float32")
        return positions

    def market_time(self, years: np.ndarray) -> np.ndarray:
        """Years before the last sale, as a negative number."""
        if self.years is None:
            return np.zeros(len(years))
        return np.nan_to_num(np.clip(years, *self.years) - self.years[1])

    def years_unseen(self, years: np.ndarray) -> np.ndarray:
        """How far each moment lies before the first sale or after the last."""
        return (
            np.nan_to_num(np.abs(years - np.clip(years, *self.years)))
            if self.years
            else np.zeros(len(years))
        )


def decimal_years(dates: pd.Series) -> pd.Series:
    return 1970 + (dates - pd.Timestamp(0)).dt.days / 365.2425


def category_keys(column: pd.Series) -> pd.Series:
    codes, distinct = pd.factorize(column)
    keys = loose_key(as_text(pd.Series(distinct, dtype=column.dtype))).str.replace(
        r"^(\d+)\.0$|\.$", r"\1", regex=True
    )
    return keys.reindex(codes).set_axis(column.index)


def with_building_marked(parcels: FeatureFrame) -> pd.DataFrame:
    bare = is_bare(parcels)
    blanked = {name: parcels[name].mask(bare) for name in _OF_THE_BUILDING}
    is_new = blanked["year_built"] >= parcels["date"].dt.year
    derived = {NO_BUILDING: bare.astype("float64"), BUILT_THAT_YEAR: is_new.astype("float64")}
    return parcels.assign(**blanked, **derived)


def read_numbers(column: pd.Series, name: str) -> pd.Series:
    values = as_numbers(column).clip(-1e15, 1e15)
    return values.mask(values == 0) if _ZERO_IS_BLANK.search(name) else values
