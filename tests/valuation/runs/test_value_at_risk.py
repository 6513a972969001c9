import numpy as np
import pandas as pd
import pytest

from valuation.core.runs.value_at_risk import values_at_risk


def town(**odd_one):
    """Ten like houses in condition B, of which the first differs."""
    usual = {
        "price": 200_000.0,
        "price_low": 180_000.0,
        "price_high": 220_000.0,
        "roll_value": 70_000.0,
        "condition": "B",
        "condition_source": "roll",
        "condition_cost": 20_000.0,
        "recorded_condition": "B",
        "predicted_condition": None,
    }
    return pd.DataFrame([usual | odd_one, *[usual] * 9])


@pytest.mark.parametrize(
    ("odd_one", "expected"),
    [
        ({}, {}),
        ({"roll_value": 35_000}, {"change_at_risk": 100_000}),
        ({"roll_value": np.nan}, {}),
        ({"price_high": 300_000}, {"interval_at_risk": 60_000}),
        ({"predicted_condition": "C"}, {"photo_at_risk": 20_000}),
        ({"recorded_condition": "C", "condition_source": "photo"}, {"photo_at_risk": 20_000}),
        ({"price": np.nan, "predicted_condition": "C"}, {}),
        (
            {"roll_value": 140_000, "predicted_condition": "A"},
            {"change_at_risk": 200_000, "photo_at_risk": 20_000},
        ),
    ],
)
def test_only_the_odd_parcel_has_money_at_stake(odd_one, expected):
    """The roll is at 35% of the market throughout, which is no change to review."""
    found = values_at_risk(town(**odd_one))
    largest = {"value_at_risk": max(expected.values())} if expected else {}
    assert found.iloc[0].dropna().to_dict() == expected | largest
    assert found.iloc[1:].isna().all(axis=None)
