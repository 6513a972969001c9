"""What each step of a revaluation is called while it runs. Pages need it without pandas."""

STEPS = {
    "extract_features": "Encode the pictures",
    "train_condition": "Learn condition from photos",
    "train_price": "Learn prices from sales",
    "train_discount": "Fit the discount",
    "estimate": "Value every parcel",
}
