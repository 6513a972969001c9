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
# These come after all others in exports, which keep their earlier columns' places.
METHOD_FIELDS = ("price_method", "land_price", "building_price")
PROBABILITY = "predicted_probability"
# Why that method, and the amounts that lead from its starting figure to the price.
METHOD_DETAILS = ("method_reason", "steps")
MONEY = ("price", "price_low", "price_high", "condition_cost", "land_price", "building_price")
# What a run keeps of the roll.
FACTS = ("property_class", "neighborhood", "year_built", "living_area", "lot_area", "roll_value")
ROLL_PARTS = ("roll_land_value", "roll_building_value")
RISKS = ("value_at_risk", "change_at_risk", "interval_at_risk", "photo_at_risk")
# What a run's totals, review queue, study and map read of each estimate.
TALLIED = (
    *(name for name in ESTIMATE_FIELDS if name not in ("discount_basis", "condition_cost_reason")),
    *(name for name in FACTS if name != "lot_area"),
    "price_method",
    "land_price",
    "blanks",
)
MAX_PRICE = 10**13
# Even a ruin keeps a little of its value as new, so that ratios of what is left stay finite.
MIN_REMAINING = 0.02
LARGE_CHANGE = 0.25
# A price this many times from the roll's value, after the general move, heads the review queue.
FAR_OFF = 3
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


# What each amount in an estimate's `steps` stands for, in the order in which they apply.
STEPS = {
    "market_move": "the market’s move since the roll",
    "building_new": "the building as new",
    "discount": "age and condition",
    "condition": "condition, by the discount’s schedule",
    "unfinished": "not yet built",
    "share": "other parcels’ share of it",
    "factor": "the office’s factor",
}
# The figure that each method starts from.
STARTS = {"market": "A typical parcel", "cost": "The land", "trend": "The value on the roll"}
