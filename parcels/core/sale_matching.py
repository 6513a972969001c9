"""Tells a corrected sale from a new one."""

import pandas as pd

from parcels.core.validity import NOMINAL_PRICE

IDENTITY = ["parcel", "date", "price"]
NEARBY_DAYS = pd.Timedelta(days=45)
# When more of a file's sales vanish, it covers a later period rather than correcting them.
MAX_WITHDRAWN_SHARE, ALWAYS_WITHDRAWN = 0.02, 2


def match_sales(
    given: pd.DataFrame, stored: pd.DataFrame, is_new_roll: bool
) -> tuple[pd.Series, bool]:
    """For each given sale, the `id` of the stored one that it repeats or corrects.

    Also whether the file is an earlier one sent again, which alone may correct freely.
    """
    found = pd.Series(pd.NA, given.index, dtype="Int64")

    def pairs(*on: str) -> pd.DataFrame:
        waiting = given.loc[found.isna(), [*IDENTITY, "deed", "source_column"]].reset_index(
            names="given"
        )
        free = stored[~stored["id"].isin(found)]
        both = waiting.merge(
            free.join(free.add_suffix("_stored")).drop(
                columns=waiting.columns.difference(on), errors="ignore"
            )
        )
        has_deeds = both["deed"].str.contains("[1-9]") & both["deed_stored"].str.contains("[1-9]")
        same_deed = has_deeds & (both["deed"] == both["deed_stored"])
        same_source = (both["source_column"] == both["source_column_stored"]) & (
            same_deed | ~has_deeds
        )
        return both.assign(same_deed=same_deed, same_source=same_source)

    def accept(matches: pd.DataFrame) -> None:
        single = matches.drop_duplicates("given").drop_duplicates("id")
        found[single["given"]] = single["id"].to_numpy()

    accept(pairs(*IDENTITY))
    is_sent_again = bool(found.notna().sum() >= max(len(found) / 2, 1)) and not is_new_roll

    repriced = pairs("parcel", "date")
    is_real = (repriced["price"] >= NOMINAL_PRICE) | (repriced["price_stored"] < NOMINAL_PRICE)
    accept(repriced[(repriced["same_deed"] | repriced["same_source"]) & (is_real | is_sent_again)])

    # In a file of new sales, the same price on another day is a resale.
    redated = pairs("parcel", "price")
    new, old = redated["date"].dt, redated["date_stored"].dt
    is_swapped = (new.year == old.year) & (new.month == old.day) & (new.day == old.month)
    is_slip = is_swapped | (is_sent_again & (redated["price"] >= NOMINAL_PRICE))
    accept(redated[redated["same_deed"] | (redated["same_source"] & is_slip) | old.year.isna()])

    retyped = pairs("parcel")
    is_near = (retyped["date"] - retyped["date_stored"]).abs() <= NEARBY_DAYS
    accept(retyped[is_sent_again & (retyped["same_deed"] | (retyped["same_source"] & is_near))])
    return found, is_sent_again


def withdrawn_sales(unpriced: pd.DataFrame, unmatched: pd.DataFrame, matched: int) -> pd.Series:
    """By row, the `id` of the stored sale that a file sent again has blanked."""
    gone = unpriced.reset_index(names="row").merge(unmatched, on=["parcel", "source_column"])
    gone = gone[gone["date_x"].isna() | (gone["date_x"] == gone["date_y"])].sort_values("date_y")
    ids = gone.drop_duplicates("row", keep="last").set_index("row")["id"]
    return ids if len(ids) <= max(MAX_WITHDRAWN_SHARE * matched, ALWAYS_WITHDRAWN) else ids.iloc[:0]
