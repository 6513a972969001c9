"""The fields of an estimate, in the order that exports and the API give them."""

from typing import Any

FIGURES = (
    "condition",
    "condition_score",
    "condition_source",
    "price",
    "price_low",
    "price_high",
    "discount",
    "discount_basis",
    "condition_cost",
)
REASONS = ("condition_reason", "price_reason", "discount_reason", "condition_cost_reason")
ESTIMATE_FIELDS = (*FIGURES, "recorded_condition", "predicted_condition", *REASONS)
MONEY = ("price", "price_low", "price_high", "condition_cost")
# What a run keeps of the roll.
FACTS = ("property_class", "neighborhood", "year_built", "living_area", "lot_area", "roll_value")
RISKS = ("value_at_risk", "change_at_risk", "interval_at_risk", "photo_at_risk")
# What a run's totals, review queue, study and map read of each estimate.
TALLIED = (
    *(name for name in ESTIMATE_FIELDS if name not in ("discount_basis", "condition_cost_reason")),
    *(name for name in FACTS if name not in ("year_built", "lot_area")),
    "blanks",
)
LARGE_CHANGE = 0.25
# An interval is wide when, as a share of the price, it is this many times the usual one.
WIDE_INTERVAL = 1.5
MEASURES = ("price_per_area", "change", "sale_ratio", "uncertainty")


def measures(of: Any) -> dict[str, Any]:
    """What the map derives from a price. `of` gives a frame's columns or a query's expressions."""
    return {
        "price_per_area": of["price"] / of["living_area"],
        "change": of["price"] / of["roll_value"] - 1,
        "sale_ratio": of["price"] / of["adjusted_sale_price"],
        "uncertainty": (of["price_high"] - of["price_low"]) / (of["price"] * 2),
    }
