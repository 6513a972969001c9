"""A ratio study: statistics with intervals, whole and by group, untrimmed and trimmed."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.stats import mannwhitneyu

from parcelsight.summary import Summary
from valuation.core.frames import StudiedSales
from valuation.core.ratio_study.intervals import MIN_SALES, confidence_intervals
from valuation.core.ratio_study.ranges import Ranges, RatioStudy, out_of_range
from valuation.core.ratio_study.statistics import (
    MIN_FOR_VEI,
    rounded,
    statistics,
    vei_groups,
    within_fences,
)

MAX_GROUPS = 500
VALUE_TIERS = 5
MIN_FOR_CHASING = 30
# A gap in the median change of value, between sold and unsold parcels, that is worth a look.
CHASING_GAP = 0.05
_WHY_NULL = {
    "cod": "It needs two sales.",
    "prd": "It needs two sales.",
    "prb": "It needs three sales that differ in value.",
    "vei": f"It needs {MIN_FOR_VEI} sales.",
}


def study(sales: StudiedSales, groupings: Sequence[str], ranges: Ranges) -> RatioStudy:
    """Studies the sales as a whole, by each of the columns in `groupings`, and by value tier."""
    median = (sales["estimate"] / sales["sale_price"]).median()
    worth = (sales["sale_price"] + sales["estimate"] / median) / 2
    tiers = np.ceil(worth.rank(method="first") * VALUE_TIERS / len(worth)).astype(int).astype("str")
    keys = {name: sales[name].fillna("(blank)") for name in groupings if sales[name].nunique() > 1}
    if len(sales) >= VALUE_TIERS * MIN_SALES:
        keys["value_tier"] = tiers.replace(
            {"1": "1 (cheapest)", str(VALUE_TIERS): f"{VALUE_TIERS} (dearest)"}
        )
    by = {name: _by_group(sales, key, ranges) for name, key in keys.items()}
    return {**_both_ways(sales, ranges), "by": by}


def compare_changes(before: pd.Series, after: pd.Series, sold: pd.Series) -> Summary:
    """Values that chase sales move more, or less, where a parcel has sold."""
    change = (after / before - 1).where((before > 0) & (after > 0))
    groups = change[sold].dropna(), change[~sold].dropna()
    if min(map(len, groups)) < MIN_FOR_CHASING:
        return {
            "suspected": None,
            "reason": (
                f"It needs {MIN_FOR_CHASING} sold and as many unsold parcels with both values."
            ),
        }
    medians = [group.median() for group in groups]
    # Chasing can also push values both ways, which widens the changes without moving their middle.
    swings = [(group - medians[1]).abs() for group in groups]
    shifted = abs(medians[0] - medians[1]) > CHASING_GAP and mannwhitneyu(*groups).pvalue < 0.01
    widened = (
        swings[0].median() - swings[1].median() > CHASING_GAP
        and mannwhitneyu(*swings).pvalue < 0.01
    )
    return {
        "suspected": bool(shifted or widened),
        "sold": len(groups[0]),
        "unsold": len(groups[1]),
        "median_change_of_sold": rounded(medians[0]),
        "median_change_of_unsold": rounded(medians[1]),
        "median_swing_of_sold": rounded(swings[0].median()),
        "median_swing_of_unsold": rounded(swings[1].median()),
    }


def _by_group(sales: StudiedSales, key: pd.Series, ranges: Ranges) -> list[Summary]:
    largest = key.value_counts().index[:MAX_GROUPS]
    groups = sales[["estimate", "sale_price"]].groupby(key.where(key.isin(largest), "(others)"))
    return [{"group": group, **_both_ways(rows, ranges)} for group, rows in groups]


def _both_ways(sales: StudiedSales, ranges: Ranges) -> RatioStudy:
    values, prices = sales["estimate"].to_numpy("float64"), sales["sale_price"].to_numpy("float64")
    kept, untrimmed = within_fences(values / prices), _figures(values, prices, ranges)
    return {
        **untrimmed,
        "trimmed": untrimmed if kept.all() else _figures(values[kept], prices[kept], ranges),
    }


def _figures(values: np.ndarray, prices: np.ndarray, ranges: Ranges) -> RatioStudy:
    figures, count = statistics(values, prices), len(values)
    known = {name: value for name, value in figures.items() if np.isfinite(value)}
    found = confidence_intervals(values, prices, figures)
    intervals = {name: list(map(rounded, found.get(name, ()))) or None for name in figures}
    return {
        "n": count,
        **{name: known.get(name) for name in figures},
        "vei_groups": vei_groups(count),
        "intervals": intervals,
        "out_of_range": out_of_range({"intervals": intervals}, ranges),
        "reasons": {name: _WHY_NULL[name] for name in figures if name not in known},
    }
