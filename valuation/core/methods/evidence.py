"""Sets each method's level and interval by group, and chooses a method, from held-out sales.

`gaps` are, for each sale and method, the log of the price over the method's own figure.
"""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from valuation.core.methods import METHODS
from valuation.core.methods.groups import Score
from valuation.core.ratio_study.statistics import cod

# Most classes stand at about the level of their pool, and a few are assessed at another.
# Each pair is a share of the classes, and the spread of their log levels.
LEVEL_PRIOR = ((0.85, 0.1), (0.15, 0.7))
MIN_FOR_OTHER_LEVEL = 3
# Sales this far from the general level are of something else than the roll describes.
WILD_GAP = np.log(5)
# A class without sales of its own stays this near the general level.
MAX_POOL_SHIFT = np.log(1.4)
USUAL_SCATTER, PRIOR_SALES = 0.3, 3
# With no sale to check it, a value is taken to be right within a factor of two.
UNCHECKED_REACH, REACH_PRIOR_SALES = np.log(2), 8
MIN_TO_COMPARE, ENOUGH_TO_TELL = 10, 50
CLEARLY_BETTER = 1.3
# A roll whose errors must be enlarged this much was copied from the sales.
COPIED = 3
MIN_LATEST = 40


def shrunk_level(
    gaps: pd.Series, parent: float, general: float, usual: float = USUAL_SCATTER
) -> float:
    """A group's log level: its parent's, moved towards its own sales as far as they earn.

    A few sales that happen to agree are taken to scatter nearly as is `usual` for their like.
    """
    gaps = gaps[(gaps - general).abs() < WILD_GAP].to_numpy()
    if not (count := len(gaps)):
        return parent
    middle = np.median(gaps)
    scatter = 1.48 * np.median(np.abs(gaps - middle))
    # Of a median, which varies half as much again as a mean.
    variance = 1.57 * (count * scatter**2 + PRIOR_SALES * usual**2)
    variance /= (count + PRIOR_SALES) * count
    shares, spreads = np.transpose(LEVEL_PRIOR[: 1 + (count >= MIN_FOR_OTHER_LEVEL)])
    total = spreads**2 + variance
    odds = np.log(shares) - (np.log(total) + (middle - parent) ** 2 / total) / 2
    pull = np.average(spreads**2 / total, weights=np.exp(odds - odds.max()))
    return float(parent + pull * (middle - parent))


def fit_levels(
    gaps: pd.Series, groups: pd.Series, pool_of: Mapping[str, str], fallback: float
) -> dict[str, float]:
    """The log level of each group and each pool. A group without a pool is housing."""
    pools = groups.map(pool_of)
    housing = gaps[pools.isna()].dropna()
    general = housing.median() if len(housing) else shrunk_level(gaps, fallback, gaps.median())
    levels = {"": general}
    for pool in set(pool_of.values()):
        shift = shrunk_level(gaps[pools == pool], general, general) - general
        levels[pool] = general + float(np.clip(shift, -MAX_POOL_SHIFT, MAX_POOL_SHIFT))
    scatters = (
        1.48 * (gaps - pools.map(levels).astype("float64")).abs().groupby(pools).median().dropna()
    )
    for key, own in gaps.groupby(groups):
        pool = pool_of.get(key, "")
        usual = np.clip(scatters.get(pool, 0), USUAL_SCATTER, 2 * USUAL_SCATTER)
        levels[key] = shrunk_level(own, levels[pool], general, usual)
    return levels


def hindsight(errors: pd.DataFrame, dates: pd.Series) -> float:
    """How much the trend's errors must be enlarged, since the roll may have seen these sales.

    It is measured on housing, beside the market's errors. The roll cannot have seen the latest
    sales, and it cannot honestly beat by far a model that has all its facts.
    """
    sizes = errors[["trend", "market"]].abs().clip(upper=1).dropna()
    if len(sizes) < MIN_LATEST:
        return 1
    whole = sizes["trend"].mean() / sizes["market"].mean()
    latest = sizes[dates[sizes.index] > dates.quantile(0.8)]
    lately = latest["trend"].mean() / latest["market"].mean() if len(latest) >= MIN_LATEST else 0
    return float(max(max(lately / 1.1, 0.8) / max(whole, 1e-9), 1))


def score(errors: pd.Series, level: float, usual_reach: float) -> Score:
    errors = errors.dropna().to_numpy()
    count = len(errors)
    share = min(0.9 * (count + 1) / max(count, 1), 1)
    own = np.quantile(np.abs(errors).clip(max=WILD_GAP), share) if count else 0
    reach = (count * own**2 + REACH_PRIOR_SALES * usual_reach**2) / (count + REACH_PRIOR_SALES)
    spread = round(cod(np.exp(-errors)), 1) if count > 1 else None
    return Score(count, spread, float(np.exp(level)), float(np.sqrt(reach)))


def choose(errors: pd.DataFrame, usable: list[str]) -> tuple[str, bool]:
    """The most cautious usable method, unless another is clearly better, and whether one is."""
    cautious, *others = [name for name in METHODS if name in usable] or ["market"]
    best, sizes = cautious, errors.abs().clip(upper=WILD_GAP)
    for other in others:
        gains = (sizes[best] - sizes[other]).dropna()
        margin = 0 if len(gains) >= ENOUGH_TO_TELL else CLEARLY_BETTER * gains.sem()
        if len(gains) >= MIN_TO_COMPARE and gains.mean() > margin:
            best = other
    return best, best != cautious
