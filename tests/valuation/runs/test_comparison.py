"""The comparison of two runs' columns, against a plain join."""

import numpy as np
import pandas as pd
import pytest

from valuation.core.runs.columns import SOURCE_FIELDS, to_columns
from valuation.core.runs.comparison import BAND_EDGES, compare_columns


def estimates(random, size):
    frame = pd.DataFrame(
        {
            "parcel_id": np.arange(size)[::-1] * 7,
            "price": random.choice([np.nan, 0, *range(80, 120)], size),
            "condition": random.choice([None, *"ABC"], size),
            "property_class": random.choice([None, "House", "Shop"], size),
        }
    )
    return frame[random.random(size) < 0.9].reindex(columns=SOURCE_FIELDS)


@pytest.mark.parametrize("size", [0, 1, 30, 500])
def test_a_comparison_equals_a_join(size, monkeypatch):
    monkeypatch.setattr("valuation.core.runs.comparison.PARCELS_AT_A_TIME", 100)
    random = np.random.default_rng(size)
    before, after = estimates(random, size), estimates(random, size)
    found = compare_columns(to_columns(before), to_columns(after))
    both = before.merge(after, on="parcel_id", suffixes=("_before", ""))
    paired = both.dropna(subset=["price_before", "price"])
    change = (paired["price"] - paired["price_before"]).abs()
    expected = {
        "parcels": len(paired),
        "after": paired["price"].sum() if len(paired) else None,
        "repriced": (change > 0).sum(),
        "regraded": (both["condition"].fillna("") != both["condition_before"].fillna("")).sum(),
        "added": len(after) - len(both),
        "lost_price": before["price"].count() - len(paired),
    }
    assert found["whole"].items() >= expected.items()
    classes = paired.groupby(paired["property_class"].fillna(""))["price_before"].sum()
    assert {row["class"]: row["before"] for row in found["classes"]} == classes.to_dict()
    shares = (paired["price"] / paired["price_before"].replace(0, np.nan) - 1).dropna()
    assert found["bands"] == np.bincount(np.digitize(shares, BAND_EDGES), minlength=9).tolist()
    largest = paired.loc[change[change > 0].sort_values(ascending=False, kind="stable").index[:25]]
    assert [row["parcel_id"] for row in found["largest"]] == largest["parcel_id"].tolist()
