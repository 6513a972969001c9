"""Whether a parcel has a building, by what the roll says of it."""

import pandas as pd

from parcels.core.frames import ParcelFrame

# Rolls that cannot leave a year blank write this one or an earlier.
PLACEHOLDER_YEAR = 1900


def is_bare(parcels: ParcelFrame) -> pd.Series:
    area, year, worth = (parcels[name] for name in ("living_area", "year_built", "building_value"))
    no_sign = year.isna() | (worth == 0) | ((area == 0) & (year <= PLACEHOLDER_YEAR))
    return (~(area > 0) & ~(worth > 0) & no_sign) | parcels.get("demolished", False)


def is_unbuilt(parcels: ParcelFrame) -> pd.Series:
    """Whether the building came after the row's date."""
    return parcels["year_built"] > parcels["date"].dt.year
