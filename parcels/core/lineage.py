"""Which parcels a later roll has dropped."""

import pandas as pd

# A file with fewer of the last roll's parcels is a supplement, and retires nothing.
WHOLE_ROLL_SHARE = 0.8


def dropped_parcels(assessed: pd.DataFrame) -> pd.Series:
    """By `parcel`, the first whole `roll_year` after its last."""
    whole_years, previous = [], None
    for year, parcels in assessed.groupby("roll_year")["parcel"]:
        if previous is None or previous.isin(parcels).mean() >= WHOLE_ROLL_SHARE:
            whole_years.append(year)
            previous = parcels
    last_years = assessed.groupby("parcel")["roll_year"].max()
    following = pd.Index(whole_years).searchsorted(last_years, side="right")
    return pd.Series(following, last_years.index).map(dict(enumerate(whole_years))).dropna()
