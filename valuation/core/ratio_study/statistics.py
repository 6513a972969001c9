"""The statistics of a ratio study, over values and sale prices."""

import numpy as np
import pandas as pd

from parcelsight.summary import Summary

MIN_FOR_VEI = 20
FENCE, MAX_TRIMMED = 3, 0.1


def cod(ratios: np.ndarray) -> float:
    """Coefficient of dispersion: the mean distance from the median ratio, in percent of it."""
    median = np.median(ratios)
    return float(100 * np.abs(ratios - median).mean() / median)


def statistics(values: np.ndarray, prices: np.ndarray) -> dict[str, float]:
    """NaN for what the sales are too few or too alike to give."""
    ratios, count = values / prices, len(values)
    median = float(np.median(ratios))
    figures = {"median_ratio": median} | dict.fromkeys(["cod", "prd", "prb", "vei"], np.nan)
    worth = value_proxy(values, prices, median)
    if count >= 2:
        figures["cod"] = cod(ratios)
        figures["prd"] = float(ratios.mean() / (values.sum() / prices.sum()))
    if count >= 3 and np.ptp(doublings := np.log2(worth)) > 1e-12:
        centred = doublings - doublings.mean()
        figures["prb"] = float(centred @ ratios / (centred @ centred) / median)
    if vei_groups(count):
        cheapest, dearest = map(np.median, outer_groups(ratios, worth))
        figures["vei"] = float(100 * (dearest - cheapest) / median)
    return figures


def value_proxy(values: np.ndarray, prices: np.ndarray, median: float) -> np.ndarray:
    """Half price and half value, since either alone would bias a test of vertical equity."""
    return (prices + values / median) / 2


def outer_groups(ratios: np.ndarray, worth: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The ratios of the VEI's bottom and top groups, which are cut at percentiles of `worth`."""
    last, groups = len(ratios) - 1, vei_groups(len(ratios)) or 1
    low, high = last // groups, last * (groups - 1) // groups
    ordered = ratios[np.argpartition(worth, [low, high])]
    return ordered[: low + 1], ordered[high + 1 :]


def vei_groups(count: int) -> int | None:
    if count < MIN_FOR_VEI:
        return None
    return 2 if count <= 50 else 4 if count <= 500 else 10


def within_fences(ratios: np.ndarray) -> np.ndarray:
    """Whether each ratio lies within three interquartile ranges of the quartiles.

    Only the furthest tenth can fall outside. Where many values were copied from prices, the
    quartiles meet, and the fences alone would drop every sale that shows an error.
    """
    low, high = np.percentile(ratios, [25, 75])
    kept = (ratios >= low - FENCE * (high - low)) & (ratios <= high + FENCE * (high - low))
    outside = np.flatnonzero(~kept)
    furthest_first = np.argsort(-np.abs(np.log(ratios[outside] / np.median(ratios))), kind="stable")
    kept[outside[furthest_first[max(int(MAX_TRIMMED * len(ratios)), 1) :]]] = True
    return kept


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
