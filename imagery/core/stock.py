"""Finds the pictures that stand in for a photo, such as one that says "image coming soon"."""

import numpy as np
import pandas as pd

from parcels.core.geometry import ground_metres

MIN_PARCELS = 3
# The units of one building lie within this many metres of their middle.
ONE_BUILDING = 100


def is_stock(photos: pd.DataFrame) -> pd.Series:
    """Whether each is one of a `duplicate_group` on parcels that are not one building.

    The parcels' `longitude` and `latitude` tell, or without those their `year_built`.
    """
    parcels = photos.drop_duplicates(["duplicate_group", "parcel"])
    groups = parcels.groupby("duplicate_group")
    east, north = (
        (parcels[name] - groups[name].transform("median")).to_numpy(float)
        for name in ("longitude", "latitude")
    )
    metres = np.hypot(*ground_metres(east, north, parcels["latitude"].astype("float64").median()).T)
    is_far = pd.Series(metres > ONE_BUILDING, parcels.index).groupby(parcels["duplicate_group"])
    are_apart = (is_far.mean() > 0.5).where(
        groups["longitude"].count() >= MIN_PARCELS, groups["year_built"].nunique() >= MIN_PARCELS
    )
    return photos["duplicate_group"].map(are_apart & (groups.size() >= MIN_PARCELS)).astype(bool)
