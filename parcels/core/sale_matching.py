"""Tells a corrected sale from a new one."""

import pandas as pd

from parcels.core.validity import NOMINAL_PRICE

IDENTITY = ["parcel", "date", "price"]


def match_sales(given: pd.DataFrame, stored: pd.DataFrame) -> pd.Series:
    """For each given sale, the `id` of the stored one that it repeats or corrects."""
    found = pd.Series(pd.NA, given.index, dtype="Int64")

    def pairs(on: list[str]) -> pd.DataFrame:
        waiting = given.loc[found.isna(), [*IDENTITY, "deed"]].reset_index(names="given")
        return waiting.merge(stored[~stored["id"].isin(found)], on=on, suffixes=("", "_stored"))

    def accept(matches: pd.DataFrame) -> None:
        single = matches.drop_duplicates("given").drop_duplicates("id")
        found[single["given"]] = single["id"].to_numpy()

    accept(pairs(IDENTITY))
    is_sent_again = found.notna().mean() >= 0.5 if len(found) else False

    repriced = pairs(["parcel", "date"])
    accept(repriced[~_other_deed(repriced)])

    # In a file of new sales, the same price on another day is a resale.
    redated = pairs(["parcel", "price"])
    same_deed = (redated["deed"] == redated["deed_stored"]) & redated["deed"].str.contains("[1-9]")
    plausible = is_sent_again & ~_other_deed(redated) & (redated["price"] >= NOMINAL_PRICE)
    accept(redated[same_deed | plausible | redated["date_stored"].isna()])
    return found


def _other_deed(pairs: pd.DataFrame) -> pd.Series:
    both = pairs["deed"].notna() & pairs["deed_stored"].notna()
    return both & (pairs["deed"] != pairs["deed_stored"])
