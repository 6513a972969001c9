"""The share of a building's as-new value that age and condition have taken."""
