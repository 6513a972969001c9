"""The terms of the additive model, each with its columns, its prior and its effect."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from parcels.core.controls import rbf_basis
from valuation.core.price.inputs.schema import PLACE
from valuation.core.price.regression.shrinkage import Prior

MAX_SEGMENTS = 7
# How large each kind of weight is expected to be, in units of a sale's noise.
SLOPE, BEND, KIND_SLOPE = 0.4, 0.3, 0.15
PREMIUM, CLASS_PREMIUM, PLACE_PREMIUM = 0.25, 10.0, 0.3
SMALLEST_CELL_METRES = 250
MIN_PER_CELL, MAX_CELLS = 12, 500


@dataclass
class Spline:
    """A broken line through knots, in a standardised number, plus a slope for each kind.

    Its weights are slopes. Where none is negative the line cannot fall, and that is all it takes
    to hold a direction.
    """

    column: int
    direction: int
    # What is added before taking the logarithm of a skewed number.
    offset: float | None
    centre: float
    spread: float
    knots: np.ndarray
    has_blanks: bool
    kind_count: int
    # Levels from this one on are no grades, and count as blank.
    grades: int | None = None
    # How large the mean slope and the bends are expected to be.
    slope: float = SLOPE
    bend: float = BEND
    weights: np.ndarray = field(default_factory=lambda: np.empty(0))

    @classmethod
    def fit(
        cls, column: int, matrix: np.ndarray, direction: int, kinds: int, grades: int | None = None
    ) -> "Spline":
        spline = cls(column, direction, None, 0, 1, np.zeros(2), False, kinds, grades)
        known = spline.scaled(matrix)
        spline.has_blanks, known = bool(np.isnan(known).any()), known[~np.isnan(known)]
        if not len(known):
            return spline
        distinct, positive = np.unique(known), known[known > 0]
        if len(distinct) > 12 and distinct[0] >= 0 and not grades:
            low, middle, high = np.quantile(positive, [0.01, 0.5, 0.99])
            if high > 2.5 * low:
                spline.offset = float(middle * (0.5 if distinct[0] == 0 else 0.01))
                known = np.log(known + spline.offset)
        spline.centre, spline.spread = float(known.mean()), float(known.std()) or 1
        scaled = (known - spline.centre) / spline.spread
        shares = np.linspace(0, 1, MAX_SEGMENTS + 1)[1:-1]
        inner = np.unique(scaled)
        if len(inner) > 2 * MAX_SEGMENTS:
            inner = np.unique(np.quantile(scaled, (1 - np.cos(np.pi * shares)) / 2))
        inner = inner[(inner > scaled.min()) & (inner < scaled.max()) & (np.abs(inner) < 6)]
        spline.knots = np.array([max(scaled.min() - 1, -6), *inner, min(scaled.max() + 1, 6)])
        return spline

    def scaled(self, matrix: np.ndarray) -> np.ndarray:
        values = matrix[:, self.column].astype("float64")
        if self.grades:
            values[values >= self.grades] = np.nan
        if self.offset:
            values = np.log(values.clip(0) + self.offset)
        return (values - self.centre) / self.spread

    def standard(self, matrix: np.ndarray) -> np.ndarray:
        """Within the knots, and zero for a blank."""
        return np.nan_to_num(self.scaled(matrix).clip(self.knots[0], self.knots[-1]))

    def columns(self, matrix: np.ndarray, kinds: np.ndarray) -> np.ndarray:
        at, starts, ends = self.standard(matrix)[:, None], self.knots[:-1], self.knots[1:]
        parts = [
            at.clip(starts, ends) - np.clip(0, starts, ends),
            at * (self._own(kinds)[:, None] == np.arange(self.kind_count)),
        ]
        if self.has_blanks:
            parts.append(np.isnan(self.scaled(matrix))[:, None])
        return np.hstack(parts, dtype="float32")

    def _own(self, kinds: np.ndarray) -> np.ndarray:
        """A kind without a slope of its own follows the largest."""
        return np.where(kinds < self.kind_count, kinds, 0)

    @property
    def signs(self) -> np.ndarray:
        slopes = len(self.knots) - 1 + self.kind_count
        return np.repeat([self.direction, 0], [slopes, int(self.has_blanks)])

    def priors(self) -> list[Prior]:
        """The mean slope is small, the line bends little, and kinds differ little."""
        segments, unit = len(self.knots) - 1, np.eye(len(self.signs))
        own, by_kind = unit[:segments], unit[segments : segments + self.kind_count]
        common = by_kind.sum(axis=0) / max(self.kind_count, 1)
        gaps = np.diff(self.knots[:-1] + self.knots[1:])[:, None] / 2
        return [
            Prior((own.mean(axis=0) + common)[None], self.slope),
            Prior(np.diff(own, axis=0) / np.sqrt(gaps), self.bend),
            Prior(by_kind - common, KIND_SLOPE, redundant=1),
            Prior(unit[segments + self.kind_count :], 4 * PREMIUM),
        ]

    def effect(self, matrix: np.ndarray, kinds: np.ndarray) -> np.ndarray:
        scaled, segments = self.scaled(matrix), len(self.knots) - 1
        at = np.nan_to_num(scaled.clip(self.knots[0], self.knots[-1]))
        heights = np.append(0, np.cumsum(self.weights[:segments] * np.diff(self.knots)))
        effect = np.interp(at, self.knots, heights) - np.interp(0, self.knots, heights)
        if self.kind_count:
            effect += self.weights[segments + self._own(kinds)] * at
        return effect + self.weights[-1] * np.isnan(scaled) if self.has_blanks else effect


@dataclass
class Premiums:
    """One for each level of a category from `first` on. An unknown level has none."""

    column: int
    first: int
    count: int
    expected: float
    weights: np.ndarray = field(default_factory=lambda: np.empty(0))

    def columns(self, matrix: np.ndarray, kinds: np.ndarray) -> np.ndarray:
        return matrix[:, self.column, None] == np.arange(self.first, self.count)

    @property
    def signs(self) -> np.ndarray:
        return np.zeros(self.count - self.first)

    def priors(self) -> list[Prior]:
        return [Prior(np.eye(self.count - self.first), self.expected)]

    def effect(self, matrix: np.ndarray, kinds: np.ndarray) -> np.ndarray:
        levels = np.nan_to_num(matrix[:, self.column], nan=self.count).astype(int)
        return np.concatenate([np.zeros(self.first), self.weights, [0]])[levels]


@dataclass
class Surface:
    """A premium for each place: radial basis functions on grids that are finer where more sold."""

    centres: np.ndarray
    widths: np.ndarray
    # Each function fades in with the sales in its cell, so that one more sale changes little.
    heights: np.ndarray
    weights: np.ndarray = field(default_factory=lambda: np.empty(0))

    @classmethod
    def fit(cls, matrix: np.ndarray) -> "Surface":
        places = pd.DataFrame(matrix[:, PLACE], columns=["x", "y"], dtype="float64").dropna()
        cells, size = [], float(SMALLEST_CELL_METRES)
        while True:
            groups = places.groupby([places["x"] // size, places["y"] // size])
            cells.append(groups.mean().assign(sales=groups.size(), size=size))
            size *= 2
            if groups.ngroups <= 4:
                break
        found = pd.concat(cells, ignore_index=True)
        least = max(MIN_PER_CELL / 2, found["sales"].nlargest(MAX_CELLS + 1).min())
        found = found[found["sales"] > least]
        heights = np.minimum(found["sales"].to_numpy() / least - 1, 1) ** 0.5
        return cls(found[["x", "y"]].to_numpy(), 0.7 * found["size"].to_numpy(), heights)

    def columns(self, matrix: np.ndarray, kinds: np.ndarray) -> np.ndarray:
        return rbf_basis(matrix[:, PLACE], self.centres, self.widths) * self.heights

    @property
    def signs(self) -> np.ndarray:
        return np.zeros(len(self.widths))

    def priors(self) -> list[Prior]:
        unit = np.eye(len(self.widths))
        return [Prior(unit[self.widths == size], PLACE_PREMIUM) for size in np.unique(self.widths)]

    def effect(self, matrix: np.ndarray, kinds: np.ndarray) -> np.ndarray:
        # Not a matrix product, whose rounding depends on a row's place among the others.
        return (self.columns(matrix, kinds) * self.weights).sum(axis=1)
