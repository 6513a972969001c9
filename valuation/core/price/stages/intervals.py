"""A 90% interval for each price, as wide as the held-out errors of parcels like it."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy.special import stdtrit

from valuation.core.price.inputs.schema import NO_BUILDING, YEAR, Schema
from valuation.core.price.regression.boosting import Trees
from valuation.core.price.regression.kinds import Kinds

COVERAGE = 0.9
# The share of prices left below the interval, from the lowest estimates to the highest. Equal
# tails would miss most where it shows most: the cheapest sales are those that fell short.
TAILS_BELOW = (0.03, 0.06)
SALES_PER_TIER = 400
MAX_TIERS = 7
# Fewer sales than this cannot tell which parcels are harder to value than others.
ENOUGH_TO_VARY = 400
MAX_SALES = 100_000
MAX_KINDS = 200
# A group's own share of misses counts for half at this many sales. With fewer, its errors are
# taken to be normal, and as if one more sale had missed by this many times the usual.
SALES_FOR_HALF_WEIGHT, UNKNOWN_SCATTER = 30, 1.5
# A handful of sales can agree by luck, and rarely sold property scatters far more than houses. So
# up to so many more are imagined at that scatter, fewer the nearer a group is to not being thin.
THIN_PRIOR_SALES, THIN_SCATTER, THIN_SALES = 4, 4.5, 15
# Half the width of a 90% interval, in standard deviations.
Z90 = 1.645
_TREES: dict[str, Any] = {
    "objective": "gamma",
    "learning_rate": 0.04,
    "num_leaves": 6,
    "min_data_in_leaf": 40,
    "feature_fraction": 0.6,
}
# The group of each parcel, and the number of groups.
Grouping = tuple[np.ndarray, int]


@dataclass
class Side:
    """How far prices fall on one side of their estimate, in logs."""

    trees: Trees | None
    usual: float

    @classmethod
    def fit(cls, columns: np.ndarray, overshoots: np.ndarray, varies: bool) -> "Side":
        beyond = np.flatnonzero(overshoots > 0)[:MAX_SALES]
        usual = float(overshoots[beyond].mean()) if len(beyond) else 1e-4
        if not varies:
            return cls(None, usual)
        rounds = int(np.clip(np.sqrt(len(beyond)) * 1.5, 20, 150))
        response = overshoots[beyond] + usual / 10
        return cls(Trees.fit(columns[beyond], response, rounds, **_TREES), usual)

    def reach(self, columns: np.ndarray) -> np.ndarray:
        return self.trees.predict(columns) if self.trees else np.full(len(columns), self.usual)


@dataclass
class Stretch:
    """What a side's reach is multiplied by, in each tier of estimates, to leave out its tail."""

    estimates: np.ndarray
    factors: np.ndarray

    @classmethod
    def fit(cls, scores: np.ndarray, estimates: np.ndarray, tails: np.ndarray) -> "Stretch":
        count = int(np.clip(len(scores) // SALES_PER_TIER, 1, MAX_TIERS))
        tiers = np.array_split(np.argsort(estimates, kind="stable"), count)
        shares = np.linspace(tails[0], tails[1], count) if count > 1 else [tails.mean()]
        # The conformal quantile, which allows for how few scores there are.
        levels = [
            min((1 - share) * (1 + 1 / len(rows)), 1)
            for share, rows in zip(shares, tiers, strict=True)
        ]
        factors = [
            np.quantile(scores[rows], level) for rows, level in zip(tiers, levels, strict=True)
        ]
        return cls(
            np.array([np.median(estimates[rows]) for rows in tiers]), np.maximum(factors, 0.1)
        )

    def at(self, estimates: np.ndarray) -> np.ndarray:
        return np.interp(estimates, self.estimates, self.factors)


@dataclass
class Intervals:
    # Below the estimate, then above it.
    sides: list[tuple[Side, Stretch]]
    kinds: Kinds | None = None
    # For each way of grouping parcels, what each group's reach is multiplied by.
    widenings: list[np.ndarray] = field(default_factory=list)

    @classmethod
    def fit(
        cls,
        schema: Schema,
        matrix: np.ndarray,
        estimates: np.ndarray,
        errors: np.ndarray,
        folds: np.ndarray,
    ) -> tuple["Intervals", np.ndarray]:
        """The intervals, and whether each sale lies in one that was made without its fold."""
        columns = _columns(schema, matrix, estimates)
        held_out, below = [folds == fold for fold in np.unique(folds)], np.array(TAILS_BELOW)
        # Each error as a share of the reach on its side.
        sides, shares = [], np.zeros(len(errors))
        for overshoots, tails in ((-errors, below), (errors, 1 - COVERAGE - below)):
            # Decided once, as the folds must test the same kind of interval that is used.
            varies = min(len(errors), 4 * (overshoots > 0).sum()) >= ENOUGH_TO_VARY
            scores = np.empty(len(errors))
            for held in held_out:
                side = Side.fit(columns[~held], overshoots[~held], varies)
                scores[held] = overshoots[held] / side.reach(columns[held])
            for held in held_out:
                stretch = Stretch.fit(scores[~held], estimates[~held], tails)
                shares[held] = np.maximum(shares[held], scores[held] / stretch.at(estimates[held]))
            sides.append(
                (Side.fit(columns, overshoots, varies), Stretch.fit(scores, estimates, tails))
            )
        intervals = cls(sides, Kinds.fit(schema, matrix, MAX_KINDS))
        groupings, covered = intervals._groupings(schema, matrix), np.ones(len(errors), bool)
        for held in held_out:
            widenings = _widenings(shares[~held], [(g[~held], count) for g, count in groupings])
            covered[held] = shares[held] <= _widening(widenings, groupings)[held]
        intervals.widenings = _widenings(shares, groupings)
        return intervals, covered

    def reaches(
        self, schema: Schema, matrix: np.ndarray, estimates: np.ndarray
    ) -> list[np.ndarray]:
        columns = _columns(schema, matrix, estimates)
        wider = _widening(self.widenings, self._groupings(schema, matrix)) if self.kinds else 1
        return [side.reach(columns) * stretch.at(estimates) * wider for side, stretch in self.sides]

    def _groupings(self, schema: Schema, matrix: np.ndarray) -> list[Grouping]:
        """By kind, and by whether a building's area is unknown."""
        area, bare = (schema.columns.get(name) for name in ("living_area", NO_BUILDING))
        groupings = [(self.kinds.of(matrix), self.kinds.count)] if self.kinds else []
        if area is not None:
            is_built = True if bare is None else matrix[:, bare] == 0
            groupings.append(((np.isnan(matrix[:, area]) & is_built).astype(int), 2))
        return groupings


def _widenings(shares: np.ndarray, groupings: list[Grouping]) -> list[np.ndarray]:
    widenings = []
    for groups, count in groupings:
        widenings.append(np.array([_bound(shares[groups == group]) for group in range(count)]))
        shares = shares / widenings[-1][groups]
    return widenings


def _widening(widenings: list[np.ndarray], groupings: list[Grouping]) -> np.ndarray:
    pairs = zip(widenings, groupings, strict=True)
    return np.prod([factors[groups] for factors, (groups, _) in pairs], axis=0)


def _bound(shares: np.ndarray) -> float:
    """What a group's next error will stay under nine times in ten, however few it has had."""
    count = len(shares)
    if not count:
        return 1
    doubt = THIN_PRIOR_SALES * max(1 - count / THIN_SALES, 0)
    imagined = (UNKNOWN_SCATTER**2 + doubt * THIN_SCATTER**2) / Z90**2
    freedom = count + 1 + doubt
    by_students_t = np.sqrt((shares @ shares + imagined) / freedom) * stdtrit(
        freedom, (1 + COVERAGE) / 2
    )
    conformal = np.quantile(shares, min(COVERAGE * (1 + 1 / count), 1))
    weight = count**2 / (count**2 + SALES_FOR_HALF_WEIGHT**2)
    return max(float(weight * conformal + (1 - weight) * by_students_t), 0.1)


def _columns(schema: Schema, matrix: np.ndarray, estimates: np.ndarray) -> np.ndarray:
    own = matrix[:, : schema.vector_columns.start]
    derived = [estimates, np.isnan(own).sum(axis=1)]
    if "living_area" in schema.columns:
        derived.append(estimates - np.log(matrix[:, schema.columns["living_area"]]))
    if "year_built" in schema.columns:
        derived.append(matrix[:, YEAR] - matrix[:, schema.columns["year_built"]])
    return np.column_stack([own, *derived]).astype("float32")
