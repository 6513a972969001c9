"""The money that rides on each estimate that deserves a second look."""

import numpy as np
import pandas as pd

from condition.core.ranking import STEP_OF
from valuation.core.fields import FAR_OFF, LARGE_CHANGE, WIDE_INTERVAL
from valuation.core.frames import RunFrame

# What one grade is taken to be worth where the run's prices do not say.
GRADE_SHARE = 0.05


def values_at_risk(estimates: RunFrame) -> pd.DataFrame:
    """Each amount is missing where there is no such concern. `value_at_risk` is the largest."""
    found = pd.DataFrame(
        {
            "change_at_risk": _change(estimates),
            "interval_at_risk": _interval(estimates),
            "photo_at_risk": _photo(estimates),
        }
    ).round()
    moves = np.log(estimates["price"].clip(lower=1) / estimates["roll_value"])
    is_far = ((moves - moves.median()).abs() > np.log(FAR_OFF)).astype("boolean")
    return found.assign(value_at_risk=found.max(axis="columns"), far_off=is_far.where(is_far))


def _change(estimates: RunFrame) -> pd.Series:
    """Taxes shift by how far a value moves beyond the roll's general move."""
    price, roll = estimates["price"], estimates["roll_value"]
    expected = roll * (price / roll).median()
    gap = (price - expected).abs()
    return gap.where(gap > LARGE_CHANGE * expected)


def _interval(estimates: RunFrame) -> pd.Series:
    reach = (estimates["price_high"] - estimates["price_low"]) / 2
    share = reach / estimates["price"]
    return reach.where(share > WIDE_INTERVAL * share.median())


def _photo(estimates: RunFrame) -> pd.Series:
    shown, recorded, predicted = (
        estimates[name].map(STEP_OF).astype("float64")
        for name in ("condition", "recorded_condition", "predicted_condition")
    )
    photographed = shown.where(estimates["condition_source"] == "photo", predicted)
    grades_apart = (photographed - recorded).abs()
    shares = (estimates["condition_cost"] / estimates["price"] / shown)[shown > 0]
    share = shares[shares > 0].median() if (shares > 0).any() else GRADE_SHARE
    return (grades_apart * share * estimates["price"]).where(grades_apart > 0)
