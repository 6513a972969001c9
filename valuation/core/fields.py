"""The fields of an estimate, in the order that exports and the API give them."""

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
