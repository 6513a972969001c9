"""Turns descriptions of parcels into one matrix of numbers, the same way every time."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pandas as pd

from parcels.core.geometry import ground_metres
from parcels.core.roles import ATTRIBUTE
from parcels.core.text import as_text, loose_key
from valuation.core.buildings import is_bare
from valuation.core.frames import FeatureFrame, TrainingSales
from valuation.core.price.inputs.screening import as_numbers

MIN_PER_LEVEL = 2
MAX_LEVELS = 500
# Market time ends this many years beyond the fifth sale from either end, so that one stray
# date does not stretch the trend.
STRAY_SALES, STRAY_YEARS = 4, 0.25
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
_CODE_NAME = re.compile(
    r"zip|postal|code$|cd$|class$|type$|district|tract|ward$|zon(e|ing)$|nbhd|style$|subdiv"
)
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

    @classmethod
    def fit(
        cls,
        sales: TrainingSales,
        left_out: Collection[str],
        labels: Mapping[str, str],
        wear_column: str,
    ) -> "Schema":
        numbers, categories, sales = {}, {}, _with_building_marked(sales)
        attributes = [name for name in sales if name.startswith(ATTRIBUTE) and name not in left_out]
        for name in [
            "living_area",
            "lot_area",
            "year_built",
            *DERIVED,
            "neighborhood",
            "property_class",
            *attributes,
        ]:
            column = sales[name]
            is_code = name in ("neighborhood", "property_class") or _CODE_NAME.search(name)
            if not is_code and as_numbers(column).count() >= 0.9 * column.count():
                if (values := _numbers(column, name)).nunique(dropna=False) > 1:
                    numbers[name] = _believable(values, name)
                continue
            keys = category_keys(column)
            counts = keys.value_counts().sort_index().sort_values(ascending=False, kind="stable")
            levels = counts.index[counts >= MIN_PER_LEVEL][:MAX_LEVELS].tolist()
            if levels and counts.iloc[0] < len(column):
                categories[name] = as_text(column).groupby(keys).min()[levels].tolist()
        years, located = decimal_years(sales["date"]), sales["longitude"].count() > 0
        return cls(
            numbers,
            categories,
            origin=(sales["longitude"].median(), sales["latitude"].median()) if located else None,
            years=_market_years(years.dropna()),
            has_wear=sales[wear_column].nunique() > 1,
            wear_column=wear_column,
            labels={name: labels[name] for name in attributes if name in labels},
        )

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

    def encode(self, parcels: FeatureFrame, vectors: np.ndarray | None = None) -> np.ndarray:
        matrix = np.full(
            (len(parcels), _LEADING + len(self.columns) + self.vector_width), np.nan, "float32"
        )
        parcels = _with_building_marked(parcels)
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
            values = _numbers(parcels[name], name)
            matrix[:, self.columns[name]] = values.where(values.between(*self.numbers[name]))
        for name in filter(parcels.__contains__, self.categories):
            positions = pd.Index(category_keys(pd.Series(self.categories[name]))).get_indexer(
                category_keys(parcels[name])
            )
            matrix[:, self.columns[name]] = np.where(positions < 0, np.nan, positions)
        if self.vector_width and vectors is not None:
            matrix[:, self.vector_columns] = vectors
        return matrix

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


def _with_building_marked(parcels: FeatureFrame) -> pd.DataFrame:
    bare = is_bare(parcels)
    blanked = {name: parcels[name].mask(bare) for name in _OF_THE_BUILDING}
    is_new = blanked["year_built"] >= parcels["date"].dt.year
    derived = {NO_BUILDING: bare.astype("float64"), BUILT_THAT_YEAR: is_new.astype("float64")}
    return parcels.assign(**blanked, **derived)


def _market_years(years: pd.Series) -> tuple[float, float] | None:
    if years.nunique() < 2:
        return None
    first, last = years.nsmallest(STRAY_SALES + 1).max(), years.nlargest(STRAY_SALES + 1).min()
    return max(years.min(), min(first, last) - STRAY_YEARS), min(
        years.max(), max(first, last) + STRAY_YEARS
    )


def _believable(values: pd.Series, name: str) -> tuple[float, float]:
    if not name.startswith(ATTRIBUTE):
        return -np.inf, np.inf
    reach = SLIP_RANGES * max(values.max() - values.min(), 1)
    return values.min() - reach, values.max() + reach


def _numbers(column: pd.Series, name: str) -> pd.Series:
    values = as_numbers(column).clip(-1e15, 1e15)
    return values.mask(values == 0) if _ZERO_IS_BLANK.search(name) else values
