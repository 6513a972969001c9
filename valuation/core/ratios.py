"""The statistics of a ratio study, over values and sale prices."""

import numpy as np
import pandas as pd

from parcelsight.summary import Summary

FEWEST_FOR_VEI = 20
FENCE = 3


def cod(ratios: np.ndarray) -> float:
    """Coefficient of dispersion: the mean distance from the median ratio, in percent of it."""
    median = np.median(ratios)
    return float(100 * np.abs(ratios - median).mean() / median)


def statistics(values: np.ndarray, prices: np.ndarray) -> dict[str, float]:
    """NaN for what the sales are too few or too alike to give."""
    ratios = values / prices
    median, count = np.median(ratios), len(ratios)
    result = {
        "median_ratio": float(median),
        "cod": np.nan,
        "prd": np.nan,
        "prb": np.nan,
        "vei": np.nan,
    }
    if count < 2:
        return result
    result["cod"] = cod(ratios)
    result["prd"] = float(ratios.mean() / (values.sum() / prices.sum()))
    worth = (prices + values / median) / 2
    doublings = np.log2(worth)
    doublings -= doublings.mean()
    if count > 2 and np.ptp(doublings) > 1e-12:
        result["prb"] = float(doublings @ ratios / (doublings @ doublings) / median)
    if groups := vei_groups(count):
        size = count // groups
        ordered = ratios[np.argpartition(worth, [size, count - size - 1])]
        result["vei"] = float(
            100 * (np.median(ordered[-size:]) - np.median(ordered[:size])) / median
        )
    return result


def vei_groups(count: int) -> int | None:
    if count < FEWEST_FOR_VEI:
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
