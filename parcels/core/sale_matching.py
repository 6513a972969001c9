"""Tells a corrected or blanked sale from a new one.

A file speaks only of the stored sales that came from its own columns, and of the period that it
covers. One of those that it no longer shows has been corrected or taken back, unless a later sale
has taken its place in the row.
"""

from dataclasses import dataclass

import pandas as pd

from parcels.core.validity import NOMINAL_PRICE

IDENTITY = ["parcel", "date", "price"]
NEARBY_DAYS = pd.Timedelta(days=45)


@dataclass
class SaleMatches:
    # By given sale, the `id` of the stored one that it repeats or corrects.
    found: pd.Series
    # By row of the file, the `id` of each stored sale that the row takes back.
    withdrawn: pd.Series


def match_sales(
    given: pd.DataFrame,
    blanks: pd.DataFrame,
    stored: pd.DataFrame,
    is_roll: bool,
    is_new_year: bool,
) -> SaleMatches:
    """`given` are the file's sales and `blanks` its places without a price, each with its `row`.

    A given sale may name the stored one that it `replaces`. A stored one `is_own` if such a file
    gave it, and `may_be_newer` if it may have come to light after this file was made.
    """
    found = pd.Series(pd.NA, given.index, dtype="Int64")
    if stored.empty:
        return SaleMatches(found, found.iloc[:0])

    def accept(matches: pd.DataFrame) -> None:
        single = matches.drop_duplicates("given").drop_duplicates("id")
        found[single["given"]] = single["id"].to_numpy()

    accept(_pairs(given, stored, found))
    while_free = given["replaces"].where(found.isna() & ~given["replaces"].isin(found)).dropna()
    accept(while_free.rename("id").rename_axis("given").reset_index())

    own = stored[stored["is_own"]]
    horizon = own["date"].where(own["date"] <= pd.Timestamp.today()).max()
    is_unaware = stored["may_be_newer"] & (stored["date"] > given["date"].max())
    stored = stored.assign(is_own=stored["is_own"] & ~is_unaware)

    pairs = _pairs(given, stored, found, ["parcel"])
    is_familiar = pairs["same_date"] | pairs["same_price"] & ~(pairs["date"] > horizon)
    familiar = found.count() + pairs.loc[pairs["is_own"] & is_familiar, "given"].nunique()
    # Otherwise it covers another period, and the same price on another day is a resale.
    restates = familiar >= len(given) / 2
    is_repeat = given.index.isin(pairs.loc[pairs["same_price"] | pairs["is_near"], "given"])
    has_later_sales = bool((found.isna() & ~is_repeat & (given["date"] > horizon)).any())
    may_be_resale = (pairs["date"] > horizon) & (is_new_year or has_later_sales)
    is_real = (pairs["price"] >= NOMINAL_PRICE) | (pairs["price_stored"] < NOMINAL_PRICE)
    is_resent = pairs["is_own"] & (restates and found.count() > 0)
    new, old = pairs["date"].dt, pairs["date_stored"].dt
    is_swapped = (new.year == old.year) & (new.month == old.day) & (new.day == old.month)
    is_slip = pairs["is_own"] & (
        is_swapped
        | (pairs["price"] >= NOMINAL_PRICE) & restates & (pairs["is_near"] | ~may_be_resale)
    )
    for corrects in (
        pairs["same_date"] & (pairs["same_deed"] | pairs["is_own"]) & (is_real | is_resent),
        pairs["same_price"] & (pairs["same_deed"] | is_slip | old.year.isna()),
        restates & (pairs["same_deed"] | is_resent & pairs["is_near"] & ~may_be_resale),
    ):
        is_free = ~pairs["given"].isin(found.dropna().index) & ~pairs["id"].isin(found)
        accept(pairs[corrects & is_free])

    own = stored[stored["is_own"]]
    absent = own[~own["id"].isin(found) & ~own["withdrawn"]]
    # Some rolls show only their last few years of sales.
    is_expired = (absent["date"] < given["date"].min()) & has_later_sales
    absent = absent[~is_expired & (restates | ~(absent["date"] > given["date"].max()))]
    gone = [_blanked(given, blanks, own)]
    if restates:
        gone.append(_superseded(given, absent) if is_roll else _moved(given[found.isna()], absent))
    ids = pd.concat(gone).astype("Int64").drop_duplicates()
    return SaleMatches(found, ids[ids.isin(absent["id"])])


def _pairs(
    given: pd.DataFrame, stored: pd.DataFrame, found: pd.Series, on: list[str] = IDENTITY
) -> pd.DataFrame:
    """Each unmatched given sale with each unmatched stored one that agrees `on` some columns."""
    waiting = given.loc[found.isna(), [*IDENTITY, "deed"]].reset_index(names="given")
    both = waiting.merge(stored[~stored["id"].isin(found)], on=on, suffixes=("", "_stored"))
    if on == IDENTITY:
        return both
    has_deeds = both["deed"].str.contains("[1-9]") & both["deed_stored"].str.contains("[1-9]")
    same_deed = has_deeds & (both["deed"] == both["deed_stored"])
    gap = (both["date"] - both["date_stored"]).abs()
    return both.assign(
        gap=gap,
        same_deed=same_deed,
        same_date=(gap == pd.Timedelta(0)) | both["date"].isna() & both["date_stored"].isna(),
        same_price=both["price"] == both["price_stored"],
        is_near=gap <= NEARBY_DAYS,
        is_own=both["is_own"] & (same_deed | ~has_deeds),
    ).sort_values("gap", kind="stable")


def _blanked(given: pd.DataFrame, blanks: pd.DataFrame, own: pd.DataFrame) -> pd.Series:
    """A blank price takes back the sale of its date, or else the last one that its column gave."""
    place = ["parcel", "source_column"]
    dated = blanks.dropna(subset="date").merge(own, on=[*place, "date"])
    filled = given[place].drop_duplicates().assign(is_filled=True)
    empty = blanks[blanks["date"].isna()].merge(filled, how="left")
    last = own.sort_values("date", na_position="first").drop_duplicates(place, keep="last")
    undated = empty[empty["is_filled"].isna()].merge(last, on=place)
    return pd.concat([dated, undated]).set_index("row")["id"]


def _superseded(given: pd.DataFrame, absent: pd.DataFrame) -> pd.Series:
    """A roll shows a parcel's last sales, so it would show any that is later than one of them."""
    oldest = given.sort_values("date").drop_duplicates("parcel")[["parcel", "date", "row"]]
    both = oldest.merge(absent, on="parcel", suffixes=("_shown", ""))
    return both[both["date"] > both["date_shown"]].set_index("row")["id"]


def _moved(added: pd.DataFrame, absent: pd.DataFrame) -> pd.Series:
    """A list that gives a sale to another parcel takes it from the first."""
    sale = ["date", "price"]
    real = added[added["price"] >= NOMINAL_PRICE].dropna(subset="date").drop_duplicates(sale)
    both = real.merge(absent.drop_duplicates(sale, keep=False), on=sale, suffixes=("", "_stored"))
    return both[both["deed"].fillna("") == both["deed_stored"].fillna("")].set_index("row")["id"]
