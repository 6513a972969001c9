"""A generated town whose true conditions, discounts and values are known."""
