"""A 90% interval for each price, as wide as the held-out errors of parcels like it."""

from dataclasses import dataclass

import numpy as np

from valuation.core.price.inputs.schema import YEAR, Schema
from valuation.core.price.regression.boosting import Trees

COVERAGE = 0.9
# The share of prices left below the interval, from the lowest estimates to the highest. Equal
# tails would miss most where it shows most: the cheapest sales are those that fell short.
TAILS_BELOW = (0.03, 0.06)
SALES_PER_TIER = 400
MAX_TIERS = 7
# Fewer sales than this cannot tell which parcels are harder to value than others.
ENOUGH_TO_VARY = 400
MAX_SALES = 100_000
_TREES = {
    "objective": "gamma",
    "learning_rate": 0.04,
    "num_leaves": 6,
    "min_data_in_leaf": 40,
    "feature_fraction": 0.6,
}


@dataclass
class Side:
    """How far prices fall on one side of their estimate, in logs."""

    trees: Trees | None
    usual: float

    @classmethod
    def fit(cls, columns: np.ndarray, overshoots: np.ndarray, seed: int) -> "Side":
        beyond = np.flatnonzero(overshoots > 0)[:MAX_SALES]
        usual = float(overshoots[beyond].mean()) if len(beyond) else 1e-4
        if len(overshoots) < ENOUGH_TO_VARY or len(beyond) < ENOUGH_TO_VARY / 4:
            return cls(None, usual)
        rounds = int(np.clip(np.sqrt(len(beyond)) * 1.5, 20, 150))
        response = overshoots[beyond] + usual / 10
        return cls(Trees.fit(columns[beyond], response, rounds, seed=seed, **_TREES), usual)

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

    @classmethod
    def fit(
        cls,
        schema: Schema,
        matrix: np.ndarray,
        estimates: np.ndarray,
        errors: np.ndarray,
        folds: np.ndarray,
        seed: int,
    ) -> tuple["Intervals", np.ndarray]:
        """The intervals, and whether each sale lies in one that was made without its fold."""
        columns = _columns(schema, matrix, estimates)
        sides, covered = [], np.ones(len(errors), bool)
        held_out, below = [folds == fold for fold in np.unique(folds)], np.array(TAILS_BELOW)
        for overshoots, tails in ((-errors, below), (errors, 1 - COVERAGE - below)):
            scores = np.empty(len(errors))
            for held in held_out:
                side = Side.fit(columns[~held], overshoots[~held], seed)
                scores[held] = overshoots[held] / side.reach(columns[held])
            for held in held_out:
                stretch = Stretch.fit(scores[~held], estimates[~held], tails)
                covered[held] &= scores[held] <= stretch.at(estimates[held])
            side = Side.fit(columns, overshoots, seed)
            sides.append((side, Stretch.fit(scores, estimates, tails)))
        return cls(sides), covered

    def reaches(
        self, schema: Schema, matrix: np.ndarray, estimates: np.ndarray
    ) -> list[np.ndarray]:
        columns = _columns(schema, matrix, estimates)
        return [side.reach(columns) * stretch.at(estimates) for side, stretch in self.sides]


def _columns(schema: Schema, matrix: np.ndarray, estimates: np.ndarray) -> np.ndarray:
    own = matrix[:, : schema.vector_columns.start]
    derived = [estimates, np.isnan(own).sum(axis=1)]
    if "living_area" in schema.columns:
        derived.append(estimates - np.log(matrix[:, schema.columns["living_area"]]))
    if "year_built" in schema.columns:
        derived.append(matrix[:, YEAR] - matrix[:, schema.columns["year_built"]])
    return np.column_stack([own, *derived]).astype("float32")
