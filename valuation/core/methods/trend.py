"""The roll's value, moved as the market has moved."""

import pandas as pd

from valuation.core.land.roll_split import roll_value
from valuation.core.methods.base import Appraisal, Valuation


def value(known: Appraisal, level: pd.Series) -> Valuation:
    """The roll allows for its own grade, so only a different condition moves the building."""
    roll, remaining = roll_value(known.parcels), known.remaining
    level = level * known.time
    moved = roll * level
    land = (known.roll_land * level).clip(upper=moved).fillna(known.land_within(moved, known.land))
    as_new = (moved - land) / remaining["recorded"]
    steps = {
        "base": roll,
        "market_move": moved - roll,
        "condition": as_new * (remaining["as_is"] - remaining["recorded"]),
    }
    return Valuation(pd.DataFrame(steps), land, as_new * (remaining["mended"] - remaining["as_is"]))
