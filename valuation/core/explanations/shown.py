"""An encoded input as people read it."""

import numpy as np

from parcels.core.roles import CONDITIONS
from valuation.core.explanations.results import Value
from valuation.core.price.inputs.schema import WEAR, Schema


def shown_value(schema: Schema, name: str, row: np.ndarray) -> Value:
    name = "neighborhood" if name == "location" else name
    column = WEAR if name == "condition" else schema.columns.get(name)
    if column is None or np.isnan(value := row[column]):
        return None
    if levels := CONDITIONS if name == "condition" else schema.categories.get(name):
        return levels[int(value)]
    return float(f"{value:.7g}")


def finely_shown(schema: Schema, name: str, row: np.ndarray) -> Value:
    """As `shown_value`, but a condition near either end of its letter has a plus or a minus."""
    value = shown_value(schema, name, row)
    if name != "condition" or value is None:
        return value
    within = row[WEAR] % 1
    return f"{value}{'+' * int(within < 0.4)}{'−' * int(within > 0.6)}"
