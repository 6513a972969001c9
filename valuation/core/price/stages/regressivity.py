"""Keeps cheap homes from being overvalued and dear ones from being undervalued.

Any model pulls its estimates toward the middle. Stretching them about the middle of their kind
undoes some of it, at a small cost in accuracy.
"""

from dataclasses import dataclass

import numpy as np

from parcels.core.folds import FOLD_COUNT, UNSEEN
from valuation.core.price.inputs.examples import Examples
from valuation.core.price.regression.kinds import Kinds
from valuation.core.ratio_study.statistics import statistics

STRETCHES = np.arange(0, 0.1001, 0.01)
# A PRB of 0.04, or a VEI of 10, weighs as much as a COD that is 1% higher. A few wild
# ratios can drag the PRB down, and the VEI then keeps the stretch from overshooting.
TOLERATED = {"prb": 0.04, "vei": 10}
MIN_SALES = 200
MAX_SALES = 100_000


@dataclass
class RegressivityCorrection:
    """For each fold, and then for all sales, a line from log estimate to corrected log estimate."""

    slopes: np.ndarray
    offsets: np.ndarray
    # With the median log estimate of each, so that lots are not lowered for being cheap.
    kinds: Kinds | None = None
    middles: np.ndarray | None = None

    @classmethod
    def fit(
        cls, examples: Examples, estimates: np.ndarray, folds: np.ndarray
    ) -> "RegressivityCorrection":
        kinds = Kinds.fit(examples.schema, examples.matrix)
        middles, sample = kinds.medians(examples.matrix, estimates), examples.sample(MAX_SALES)
        own = middles[kinds.of(examples.matrix)]
        lines = [
            _line(estimates[rows] - own[rows], examples.log_prices[rows] - own[rows])
            for fold in [*range(FOLD_COUNT), UNSEEN]
            for rows in [sample[folds[sample] != fold]]
        ]
        slopes, offsets = np.transpose(lines)
        return cls(slopes, offsets, kinds, middles)

    def correct(
        self, estimates: np.ndarray, matrix: np.ndarray, folds: np.ndarray | int
    ) -> np.ndarray:
        own = self.middles[self.kinds.of(matrix)] if self.kinds and self.middles is not None else 0
        return own + self.slopes[folds] * (estimates - own) + self.offsets[folds]


def _line(estimates: np.ndarray, log_prices: np.ndarray) -> tuple[float, float]:
    if len(estimates) < MIN_SALES:
        return 1, 0
    prices = np.exp(log_prices)

    def cost(slope: float) -> float:
        figures = statistics(np.exp(slope * estimates), prices)
        unfairness = np.nansum([(figures[name] / size) ** 2 for name, size in TOLERATED.items()])
        return figures["cod"] * (1 + unfairness / 100)

    # The low point of a parabola through the costs, which moves less than the lowest of them.
    parabola = np.polynomial.Polynomial.fit(STRETCHES, [cost(1 + each) for each in STRETCHES], 2)
    stretches, costs = parabola.linspace(1000)
    slope = 1 + stretches[costs.argmin()]
    return slope, float(np.median(log_prices - slope * estimates))
