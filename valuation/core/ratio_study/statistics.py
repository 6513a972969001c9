"""The statistics of a ratio study, over values and sale prices."""

import numpy as np
import pandas as pd

from parcelsight.summary import Summary

MIN_FOR_VEI = 20
FENCE = 3


def cod(ratios: np.ndarray) -> float:
    """Coefficient of dispersion: the mean distance from the median ratio, in percent of it."""
    return float(_dispersion(ratios, np.median(ratios, keepdims=True)))


def statistics(values: np.ndarray, prices: np.ndarray) -> dict[str, float]:
    """NaN for what the sales are too few or too alike to give."""
    figures = statistics_by_row(values[None], prices[None])
    return {name: float(figure[0]) for name, figure in figures.items()}


def statistics_by_row(values: np.ndarray, prices: np.ndarray) -> dict[str, np.ndarray]:
    """The statistics of many samples at once."""
    ratios, count = values / prices, values.shape[1]
    median, blank = np.median(ratios, axis=1, keepdims=True), np.full(len(values), np.nan)
    figures = {"median_ratio": median[:, 0]} | dict.fromkeys(["cod", "prd", "prb", "vei"], blank)
    worth = (prices + values / median) / 2
    if count >= 2:
        figures["cod"] = _dispersion(ratios, median)
        figures["prd"] = ratios.mean(axis=1) / (values.sum(axis=1) / prices.sum(axis=1))
    if count >= 3:
        figures["prb"] = _slope(ratios, np.log2(worth)) / median[:, 0]
    if groups := vei_groups(count):
        size = count // groups
        ordered = np.take_along_axis(ratios, np.argpartition(worth, [size, count - size - 1]), 1)
        gap = np.median(ordered[:, -size:], axis=1) - np.median(ordered[:, :size], axis=1)
        figures["vei"] = 100 * gap / median[:, 0]
    return figures


def vei_groups(count: int) -> int | None:
    if count < MIN_FOR_VEI:
        return None
    return 2 if count <= 50 else 4 if count <= 500 else 10


def within_fences(ratios: np.ndarray) -> np.ndarray:
    """Whether each ratio lies within three interquartile ranges of the quartiles."""
    low, high = np.percentile(ratios, [25, 75])
    return (ratios >= low - FENCE * (high - low)) & (ratios <= high + FENCE * (high - low))


def accuracy(estimates: pd.Series, prices: pd.Series, covered: pd.Series | None = None) -> Summary:
    """A model's scores on sales, untrimmed."""
    figures = statistics(estimates.to_numpy("float64"), prices.to_numpy("float64"))
    figures["median_error_percent"] = 100 * (estimates / prices - 1).abs().median()
    figures["r2"] = 1 - ((estimates - prices) ** 2).mean() / (prices.var(ddof=0) or np.nan)
    if covered is not None:
        figures["interval_coverage"] = covered.mean()
    return {"sales": len(prices)} | {
        name: rounded(value) for name, value in figures.items() if name != "vei"
    }


def rounded(value: float, digits: int = 4) -> float | None:
    return round(float(value), digits) if np.isfinite(value) else None


def _dispersion(ratios: np.ndarray, median: np.ndarray) -> np.ndarray:
    return 100 * np.abs(ratios - median).mean(axis=-1) / median[..., 0]


def _slope(ratios: np.ndarray, doublings: np.ndarray) -> np.ndarray:
    """NaN for a row whose sales are all worth the same."""
    centred = doublings - doublings.mean(axis=1, keepdims=True)
    spread = np.where(np.ptp(centred, axis=1) > 1e-12, np.vecdot(centred, centred), np.nan)
    return np.vecdot(centred, ratios) / spread
