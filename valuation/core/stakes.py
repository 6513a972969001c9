"""The money that rides on each estimate that deserves a second look."""

import pandas as pd

from condition.core.ranking import STEP_OF
from valuation.core.fields import LARGE_CHANGE, WIDE_INTERVAL

# What one grade is taken to be worth where the run's prices do not say.
GRADE_SHARE = 0.05


def stakes(estimates: pd.DataFrame) -> pd.DataFrame:
    """Each stake is missing where there is no such concern, and `stake` is the largest."""
    found = pd.DataFrame(
        {
            "change_stake": _change(estimates),
            "interval_stake": _interval(estimates),
            "photo_stake": _photo(estimates),
        }
    ).round()
    return found.assign(stake=found.max(axis="columns"))


def _change(estimates: pd.DataFrame) -> pd.Series:
    """Taxes shift by how far a value moves beyond the roll's general move."""
    price, roll = estimates["price"], estimates["roll_value"]
    expected = roll * (price / roll).median()
    gap = (price - expected).abs()
    return gap.where(gap > LARGE_CHANGE * expected)


def _interval(estimates: pd.DataFrame) -> pd.Series:
    reach = (estimates["price_high"] - estimates["price_low"]) / 2
    share = reach / estimates["price"]
    return reach.where(share > WIDE_INTERVAL * share.median())


def _photo(estimates: pd.DataFrame) -> pd.Series:
    standing, recorded, predicted = (
        estimates[name].map(STEP_OF).astype("float64")
        for name in ("condition", "recorded_condition", "predicted_condition")
    )
    photographed = standing.where(estimates["condition_source"] == "photo", predicted)
    grades_apart = (photographed - recorded).abs()
    shares = (estimates["condition_cost"] / estimates["price"] / standing)[standing > 0]
    share = shares[shares > 0].median() if (shares > 0).any() else GRADE_SHARE
    return (grades_apart * share * estimates["price"]).where(grades_apart > 0)
