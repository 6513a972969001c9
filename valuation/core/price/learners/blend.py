"""The default: an additive model, corrected by nearby sales, and blended with monotone trees.

Every stage keeps the direction of every input, so their sum does too. Nothing in it is drawn from
the seed.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from parcelsight.parallel import slices
from valuation.core.price.inputs.choices import FREE, UP
from valuation.core.price.inputs.examples import Examples
from valuation.core.price.inputs.schema import PLACE
from valuation.core.price.learners.base import Learner
from valuation.core.price.regression.boosting import Trees
from valuation.core.price.regression.market import Market

BATCH = 20_000
# Monotone trees can steepen a slope but never flatten it. So they start from only this share of
# what the market model adds to each kind's level.
HEAD_START = 0.6
# The trees count for half at this many sales. A small office leans on the curves.
SALES_FOR_HALF_WEIGHT = 2500
MANY_SALES = 5_000
# An estimate that is too high by some factor makes a worse ratio than one as much too low. Sales
# are weighted accordingly, as far as this error in logs.
MAX_TILT = 0.7
_TREES = {
    "objective": "huber",
    "learning_rate": 0.05,
    "min_data_in_leaf": 50,
    "feature_fraction": 0.3,
    "bagging_fraction": 0.8,
    "bagging_freq": 1,
}
ROUNDS = 500


class MarketEstimate(NamedTuple):
    """What the market model makes of some parcels, in logs."""

    # The effects of time and wear, which the trees neither see nor change.
    settled: np.ndarray
    rest: np.ndarray
    # What the trees read, with the direction of each column.
    columns: np.ndarray
    directions: list[int]


@dataclass
class Blend(Learner):
    market: Market
    # The median of `MarketEstimate.rest` in each kind.
    levels: np.ndarray
    trees: Trees
    weight: float

    is_monotone = True
    is_stacked = True

    @classmethod
    def fit(cls, examples: Examples, seed: int) -> Self:
        market, residuals = Market.fit(examples)
        count, unseen = len(residuals), examples.log_prices - residuals
        parts = [
            _estimate(market, examples.matrix[rows], examples.parcels[rows], unseen[rows])
            for rows in slices(count, BATCH)
        ]
        settled, rest, columns = (np.concatenate([part[n] for part in parts]) for n in range(3))
        levels = market.additive.kinds.medians(examples.matrix, rest)
        errors = examples.log_prices - settled - rest
        trees = Trees.fit(
            columns,
            errors + (1 - HEAD_START) * (rest - levels[market.kinds]),
            ROUNDS,
            weights=np.exp(-errors.clip(-MAX_TILT, MAX_TILT)),
            alpha=float(np.median(np.abs(errors))) + 1e-4,
            num_leaves=8 if count < MANY_SALES else int(np.clip(np.sqrt(count) / 4, 16, 127)),
            monotone_constraints=parts[0].directions,
            **_TREES,
        )
        return cls(market, levels, trees, count / (count + SALES_FOR_HALF_WEIGHT))

    def predict(self, matrix: np.ndarray) -> np.ndarray:
        settled, rest, columns, _ = _estimate(self.market, matrix)
        levels = self.levels[self.market.additive.kinds.of(matrix)]
        change = self.trees.predict(columns) - (1 - HEAD_START) * (rest - levels)
        return settled + rest + self.weight * change

    def wear_effects(self, matrix: np.ndarray) -> np.ndarray:
        return self.market.additive.wear_effect(matrix)


def _estimate(
    market: Market,
    matrix: np.ndarray,
    parcels: np.ndarray | None = None,
    additive: np.ndarray | None = None,
) -> MarketEstimate:
    """For training sales, `parcels` and `additive` keep each sale out of its own row."""
    survey, model = market.survey(matrix, parcels), market.additive
    effects, kinds = survey.effects, model.kinds.of(matrix)
    settled = effects.time + effects.wear
    estimate = (sum(effects) if additive is None else additive) + survey.correction
    east, north = matrix[:, PLACE].T
    free = [
        *(each.effect(matrix, kinds) for each in model.premiums if each.count > each.first),
        *(east + north, east - north),
        *survey.surroundings.T,
    ]
    columns = [
        *((spline.scaled(matrix), spline.direction) for spline in model.splines),
        *((effects.building, UP), (effects.lot, UP)),
        *((column, FREE) for column in free),
    ]
    return MarketEstimate(
        settled,
        estimate - settled,
        np.array([column for column, _ in columns], "float32").T,
        [direction for _, direction in columns],
    )
