"""A 90% interval for each price, as wide as the held-out errors of parcels like it."""

from dataclasses import dataclass

import numpy as np

from valuation.core.price.boosting import Trees
from valuation.core.price.schema import YEAR, Schema

COVERAGE = 0.9
TAIL = (1 - COVERAGE) / 2
# Fewer sales than this cannot tell which parcels are harder to value than others.
ENOUGH_TO_VARY = 400
MOST_SALES = 100_000


@dataclass
class Side:
    """How far prices fall on one side of their estimate, in logs."""

    trees: Trees | None
    usual: float
    stretch: float = 1

    @classmethod
    def fit(cls, columns: np.ndarray, overshoots: np.ndarray, seed: int) -> "Side":
        beyond = np.flatnonzero(overshoots > 0)[:MOST_SALES]
        usual = float(overshoots[beyond].mean()) if len(beyond) else 1e-4
        if len(overshoots) < ENOUGH_TO_VARY or len(beyond) < ENOUGH_TO_VARY / 4:
            return cls(None, usual)
        rounds = int(np.clip(np.sqrt(len(beyond)) * 1.5, 20, 150))
        settings = {
            "learning_rate": 0.04,
            "num_leaves": 6,
            "min_data_in_leaf": 40,
            "feature_fraction": 0.6,
            "seed": seed,
        }
        return cls(
            Trees.fit(
                columns[beyond],
                overshoots[beyond] + usual / 10,
                rounds,
                objective="gamma",
                **settings,
            ),
            usual,
        )

    def reach(self, columns: np.ndarray) -> np.ndarray:
        return self.stretch * (
            self.trees.predict(columns) if self.trees else np.full(len(columns), self.usual)
        )


@dataclass
class Intervals:
    below: Side
    above: Side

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
        columns, sides, covered = (
            _columns(schema, matrix, estimates),
            [],
            np.ones(len(errors), bool),
        )
        held_out = [folds == fold for fold in np.unique(folds)]
        for overshoots in (-errors, errors):
            scores = np.empty(len(errors))
            for held in held_out:
                scores[held] = overshoots[held] / Side.fit(
                    columns[~held], overshoots[~held], seed
                ).reach(columns[held])
            for held in held_out:
                covered[held] &= scores[held] <= _stretch(scores[~held])
            sides.append(Side.fit(columns, overshoots, seed))
            sides[-1].stretch = _stretch(scores)
        return cls(*sides), covered

    def reaches(
        self, schema: Schema, matrix: np.ndarray, estimates: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        columns = _columns(schema, matrix, estimates)
        return self.below.reach(columns), self.above.reach(columns)


def _columns(schema: Schema, matrix: np.ndarray, estimates: np.ndarray) -> np.ndarray:
    own = matrix[:, : schema.vector_columns.start]
    derived = [estimates, np.isnan(own).sum(axis=1)]
    if "living_area" in schema.columns:
        derived.append(estimates - np.log(matrix[:, schema.columns["living_area"]]))
    if "year_built" in schema.columns:
        derived.append(matrix[:, YEAR] - matrix[:, schema.columns["year_built"]])
    return np.column_stack([own, *derived]).astype("float32")


def _stretch(scores: np.ndarray) -> float:
    """The conformal quantile, which allows for how few scores there are."""
    level = min((1 - TAIL) * (len(scores) + 1) / max(len(scores), 1), 1)
    return max(float(np.quantile(scores, level)), 0.1) if len(scores) else 1
