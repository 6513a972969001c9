"""Counts and control totals of a table of estimates."""

from parcelsight.summary import Summary
from valuation.core.frames import EstimateFrame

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
