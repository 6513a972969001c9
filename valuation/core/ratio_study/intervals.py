"""95% confidence intervals of a ratio study's statistics, which also hold for a few sales."""

import math

import numpy as np
from scipy.special import bdtr, stdtrit

from valuation.core.ratio_study.statistics import outer_groups, value_proxy

MIN_SALES = 5
Interval = tuple[float, float]


def confidence_intervals(
    values: np.ndarray, prices: np.ndarray, figures: dict[str, float]
) -> dict[str, Interval]:
    """For those of the `figures` that are known, if there are enough sales."""
    ratios, median = values / prices, figures["median_ratio"]
    if len(ratios) < MIN_SALES:
        return {}
    worth, ordered = value_proxy(values, prices, median), np.sort(ratios)
    found = {
        "median_ratio": _of_median(ordered),
        "cod": _of_cod(ordered, figures["cod"]),
        "prd": _of_prd(values, prices, figures["prd"]),
    }
    if np.isfinite(figures["prb"]):
        found["prb"] = _of_slope(np.log2(worth), ratios / median, figures["prb"])
    if np.isfinite(figures["vei"]):
        groups = outer_groups(ratios, worth)
        error = math.hypot(*(_error_of_median(np.sort(group)) for group in groups))
        found["vei"] = _around(figures["vei"], 100 * error / median, sum(map(len, groups)) - 2)
    return {name: ends for name, ends in found.items() if np.isfinite(ends).all()}


def _of_median(ordered: np.ndarray) -> Interval:
    """Between two of the ratios, by the binomial distribution. Five sales give 94%."""
    count = len(ordered)
    near = np.arange(max(int(count / 2 - np.sqrt(count)) - 2, 0), count // 2)
    rank = near[bdtr(near, count, 0.5) <= 0.025].max(initial=0)
    return ordered[rank], ordered[-1 - rank]


def _of_cod(ordered: np.ndarray, cod: float) -> Interval:
    """On a log scale, with Bonett and Seier's variance of a mean absolute deviation."""
    count, median = len(ordered), np.median(ordered)
    if not (deviation := np.abs(ordered - median).mean()):
        return 0, 0
    skew, tails = (ordered.mean() - median) / deviation, ordered.var(ddof=1) / deviation**2
    # A small sample lies closer to its own median than to the true one.
    centre = np.log(cod * count / (count - 1))
    variance = (tails + skew**2 - 1) / count + (_error_of_median(ordered) / median) ** 2
    low, high = np.exp(_around(centre, np.sqrt(variance), count - 1))
    return min(low, cod), high


def _of_prd(values: np.ndarray, prices: np.ndarray, prd: float) -> Interval:
    """By the jackknife, whose samples each leave out one sale."""
    ratios, count = values / prices, len(values)
    without = np.log((ratios.sum() - ratios) * (prices.sum() - prices) / (values.sum() - values))
    low, high = np.exp(_around(np.log(prd), np.sqrt((count - 1) * without.var()), count - 1))
    return low, high


def _of_slope(x: np.ndarray, y: np.ndarray, slope: float) -> Interval:
    """With the HC3 standard error, as cheap homes' ratios scatter more than dear ones'."""
    centred = x - x.mean()
    weights = centred / (centred @ centred)
    leverage = 1 / len(x) + centred * weights
    residuals = (y - y.mean() - slope * centred) / np.maximum(1 - leverage, 1e-9)
    return _around(slope, np.linalg.norm(weights * residuals), len(x) - 2)


def _error_of_median(ordered: np.ndarray) -> float:
    """The ratios two standard errors to either side of it lie a root of the count away."""
    rank = max(round((len(ordered) + 1) / 2 - np.sqrt(len(ordered))), 1)
    return (ordered[-rank] - ordered[rank - 1]) / 4


def _around(centre: float, error: float | np.floating, freedom: int) -> Interval:
    reach = stdtrit(freedom, 0.975) * error
    return centre - reach, centre + reach
