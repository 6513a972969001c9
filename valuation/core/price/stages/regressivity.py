"""Keeps cheap homes from being overvalued and dear ones from being undervalued.

Any model pulls its estimates toward the middle. Stretching them about that middle undoes some
of it, at a small cost in accuracy.
"""

from dataclasses import dataclass

import numpy as np

from parcels.core.folds import FOLD_COUNT, UNSEEN
from valuation.core.ratio_study.statistics import statistics

STRETCHES = np.arange(0, 0.1001, 0.005)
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

    @classmethod
    def fit(
        cls, estimates: np.ndarray, log_prices: np.ndarray, folds: np.ndarray
    ) -> "RegressivityCorrection":
        thinned = np.arange(len(folds)) % (len(folds) // MAX_SALES + 1) == 0
        others = [thinned & (folds != fold) for fold in [*range(FOLD_COUNT), UNSEEN]]
        return cls(*np.transpose([_line(estimates[rows], log_prices[rows]) for rows in others]))

    def correct(self, estimates: np.ndarray, folds: np.ndarray) -> np.ndarray:
        return self.slopes[folds] * estimates + self.offsets[folds]


def _line(estimates: np.ndarray, log_prices: np.ndarray) -> tuple[float, float]:
    if len(estimates) < MIN_SALES:
        return 1, 0
    prices = np.exp(log_prices)

    def cost(slope: float) -> float:
        figures = statistics(np.exp(slope * estimates), prices)
        unfairness = np.nansum([(figures[name] / size) ** 2 for name, size in TOLERATED.items()])
        return figures["cod"] * (1 + unfairness / 100)

    slope = min(1 + STRETCHES, key=cost)
    return slope, float(np.median(log_prices - slope * estimates))
