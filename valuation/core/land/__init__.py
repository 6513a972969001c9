"""What land is worth apart from its building, and what the building would cost new."""
