"""Assessed values: prices at the office's legal level, rounded as it rounds."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from parcels.core.text import loose_key


def assessed_values(
    figures: pd.DataFrame, level: float, class_levels: Mapping[str, float], rounding: int
) -> pd.DataFrame:
    """From `price`, `land_price` and `property_class`. The land and the building add up."""
    own = dict(
        zip(
            loose_key(pd.Series(list(class_levels), dtype="str")),
            class_levels.values(),
            strict=True,
        )
    )
    levels = loose_key(figures["property_class"]).map(own).astype("float64").fillna(level)
    # Halves go up, as offices round, and not to the even neighbour.
    total, land = (
        np.floor((figures[name].astype("float64") * levels / rounding).round(6) + 0.5) * rounding
        for name in ("price", "land_price")
    )
    parts = {"assessed_value": total, "assessed_land": land, "assessed_building": total - land}
    return pd.DataFrame(parts).astype("Int64")
