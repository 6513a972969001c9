"""Plain terms for a regression on parcels, as the baselines and the picture stage use them."""

from dataclasses import dataclass, field

import numpy as np
from scipy.sparse import csr_array

from parcels.core.controls import rbf_basis, rbf_centres
from parcelsight.parallel import slices
from valuation.core.price.inputs.schema import PLACE, WEAR, YEAR, Schema

BATCH = 20_000
SALES_PER_KNOT = 250
MAX_KNOTS = 4
SALES_PER_TIME_KNOT = 150
TIME_KNOTS_PER_YEAR = 4
SALES_PER_CENTRE = 60
MAX_CENTRES = 200
MIN_FOR_OWN_SLOPES = 20
MAX_CLASSES_WITH_SLOPES, MAX_OWN_SLOPES = 8, 12
# Under one penalty, a smaller term is held closer to zero than a straight line is.
KNOT_SCALE, CLASS_SCALE = 0.6, 0.7
# A class's own level is hardly held back at all, however few its sales.
CLASS_LEVEL_SCALE = 10


@dataclass
class Curve:
    """A standardised number, on a log scale if it is skewed, with knots at quantiles."""

    column: int
    unit: float | None
    centre: float
    spread: float
    limits: tuple[float, float]
    # The knots. Model files keep this name, and `bumps` for the centres of the location's basis.
    bends: list[float]
    has_blanks: bool

    @classmethod
    def fit(cls, column: int, values: np.ndarray, knots: int) -> "Curve":
        known = values[~np.isnan(values)].astype("float64")
        if not len(known):
            return cls(column, None, 0, 1, (0, 0), [], False)
        positive = known[known > 0]
        is_skewed = (
            known.min() >= 0
            and len(positive)
            and positive.max() > 4 * positive.min()
            and len(np.unique(known)) > 12
        )
        unit = (
            float(np.median(positive) * (0.5 if known.min() == 0 else 0.01)) if is_skewed else None
        )
        known = np.log(known + unit) if unit else known
        centre, spread = known.mean(), known.std() or 1
        scaled = (known - centre) / spread
        inner = np.unique(
            np.quantile(scaled, np.linspace(0, 1, knots + 2)[1:-1] ** 0.8, method="nearest")
        )
        inner = inner[(inner > scaled.min()) & (inner < scaled.max())]
        limits = (max(scaled.min() - 1, -6), min(scaled.max() + 1, 6))
        return cls(column, unit, centre, spread, limits, inner.tolist(), len(known) < len(values))

    def scaled(self, matrix: np.ndarray) -> np.ndarray:
        values = matrix[:, self.column]
        values = np.log(values.clip(0) + np.float32(self.unit)) if self.unit else values
        return np.nan_to_num(((values - self.centre) / self.spread).clip(*self.limits)).astype(
            "float32"
        )

    def terms(self, matrix: np.ndarray) -> np.ndarray:
        scaled = self.scaled(matrix)
        hinges = [KNOT_SCALE * np.maximum(scaled - knot, 0) for knot in self.bends]
        blanks = [np.isnan(matrix[:, self.column])] if self.has_blanks else []
        return np.column_stack([scaled, *hinges, *blanks])


@dataclass
class Design:
    """The regression's terms, in blocks: time, numbers, categories, location, classes, wear."""

    curves: list[Curve]
    levels: dict[int, int]
    bumps: np.ndarray
    bump_widths: np.ndarray
    class_column: int | None
    own_slope_classes: list[int]
    # Only models of release 0.3.0 have terms for wear.
    wear_steps: list[float] = field(default_factory=list)
    usual_wear: float = 0
    built: Curve | None = None

    @classmethod
    def fit(cls, schema: Schema, matrix: np.ndarray) -> "Design":
        count = len(matrix)
        time_knots = int(
            min(count / SALES_PER_TIME_KNOT, TIME_KNOTS_PER_YEAR * np.ptp(matrix[:, YEAR]))
        )
        knots = min(count // SALES_PER_KNOT, MAX_KNOTS)
        curves = [Curve.fit(YEAR, matrix[:, YEAR], time_knots)]
        curves += [Curve.fit(column, matrix[:, column], knots) for column in schema.number_columns]
        class_column, classes = schema.columns.get("property_class"), []
        if class_column is not None:
            found, sizes = np.unique(matrix[:, class_column], return_counts=True)
            classes = [
                int(c)
                for c in found[(sizes >= MIN_FOR_OWN_SLOPES) & ~np.isnan(found)][
                    :MAX_CLASSES_WITH_SLOPES
                ]
            ]
        return cls(
            curves,
            {schema.columns[name]: len(levels) for name, levels in schema.categories.items()},
            *rbf_centres(matrix[:, PLACE], SALES_PER_CENTRE, MAX_CENTRES),
            class_column,
            classes if len(classes) > 1 else [],
        )

    def blocks(self, matrix: np.ndarray) -> list[np.ndarray | csr_array]:
        blocks = [curve.terms(matrix) for curve in self.curves]
        blocks += [self._dummies(matrix, column) for column in self.levels]
        blocks.append(rbf_basis(matrix[:, PLACE], self.bumps, self.bump_widths))
        slopes = np.column_stack([curve.scaled(matrix) for curve in self.curves[:MAX_OWN_SLOPES]])
        by_class = [
            CLASS_SCALE * slopes * (matrix[:, self.class_column, None] == c)
            for c in self.own_slope_classes
        ]
        blocks.append(np.hstack([np.empty((len(matrix), 0)), *by_class]))
        blocks.append(self._wear_terms(matrix))
        return [block.astype("float32", copy=False) for block in blocks]

    def terms(self, matrix: np.ndarray) -> np.ndarray:
        width = 1 + sum(block.shape[1] for block in self.blocks(matrix[:1]))
        terms = np.ones((len(matrix), width), "float32")
        for rows in slices(len(matrix), BATCH):
            blocks = [
                b.toarray() if isinstance(b, csr_array) else b for b in self.blocks(matrix[rows])
            ]
            np.concatenate(blocks, axis=1, out=terms[rows, 1:])
        return terms

    def weighted(self, matrix: np.ndarray, weights: np.ndarray) -> list[np.ndarray]:
        """Each block times its rows of `weights`."""
        blocks = self.blocks(matrix)
        parts = np.split(weights, np.cumsum([block.shape[1] for block in blocks])[:-1])
        return [block @ part for block, part in zip(blocks, parts, strict=True)]

    def _dummies(self, matrix: np.ndarray, column: int) -> csr_array:
        """Sparse, as a county has hundreds of neighbourhoods."""
        rows = np.flatnonzero(~np.isnan(matrix[:, column]))
        ones = np.full(len(rows), CLASS_LEVEL_SCALE if column == self.class_column else 1)
        places = (rows, matrix[rows, column].astype(int))
        return csr_array((ones, places), (len(matrix), self.levels[column]))

    def _wear_terms(self, matrix: np.ndarray) -> np.ndarray:
        """Each falls as wear grows, alike at every age and further for older buildings."""
        wear = np.nan_to_num(matrix[:, [WEAR]], nan=self.usual_wear)
        steps = np.array(self.wear_steps)
        ramps, usual = (
            np.clip((value - steps[:-1]) / np.diff(steps), 0, 1)
            for value in (wear, self.usual_wear)
        )
        falls = usual - ramps
        if self.built is None:
            return falls
        return np.hstack([falls, falls * np.clip(1 - self.built.scaled(matrix)[:, None], 0, 3) / 2])
