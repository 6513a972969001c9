"""Counts and control totals of a table of estimates."""

import pandas as pd

from parcelsight.summary import Summary
from valuation.core.frames import EstimateFrame, RunFrame
from valuation.core.runs.roll_summary import Total, first_new_year

SHOWN_REASONS = 5
OUTPUTS = ("condition", "price", "discount")


def account_for(figures: EstimateFrame) -> Summary:
    sources = figures["condition_source"].value_counts()
    return {
        **{f"with_{name}": int(figures[name].count()) for name in OUTPUTS},
        "total_price": int(figures["price"].sum()),
        "empty": [
            {"field": name, "parcels": int(count), "reason": reason}
            for name in OUTPUTS
            for reason, count in figures.loc[figures[name].isna(), f"{name}_reason"]
            .value_counts()
            .head(SHOWN_REASONS)
            .items()
        ],
        "condition_sources": {source: int(count) for source, count in sources.items()},
    }


def roll_totals(estimates: RunFrame, valuation_year: int) -> list[Total]:
    """Sums a run by class and method, with new construction apart."""
    is_new = estimates["year_built"] >= first_new_year(valuation_year)
    keys = [estimates[name].fillna("") for name in ("property_class", "price_method")]
    amounts = {
        "parcels": 1,
        "old": estimates["roll_value"],
        "new": estimates["price"],
        "compared": estimates["price"].where(estimates["roll_value"] > 0),
    }
    sums = pd.DataFrame(amounts).groupby([*keys, is_new]).sum().round().astype("int64")
    return [
        Total(*key, *row) for key, row in zip(sums.index, sums.to_numpy().tolist(), strict=True)
    ]
