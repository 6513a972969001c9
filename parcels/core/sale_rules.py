"""Groups listed sales into deeds, and sets aside those that do not show a market price."""

from datetime import date

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from parcels.core.frames import ListingFrame
from parcels.core.geometry import ground_metres
from parcels.core.groups import linked_groups
from parcels.core.validity import NOMINAL_PRICE

# Systems write 1900-01-01 and 1901-01-01 or the first day of Unix time for "unknown".
LATEST_PLACEHOLDER_DATE = pd.Timestamp("1901-12-31")
EPOCH = pd.Timestamp(0)
DUPLICATE_DAYS = 31
NEIGHBOUR_METRES = 300
SIMILAR_SALES = 10
MIN_TO_COMPARE = 4
# A slipped digit is a factor of ten; honest prices seldom stray by six.
OUTLIER_FACTOR = 6
# The price of two parcels, booked on each, is about twice the usual.
BUNDLE_FACTOR = 1.5
# A parcel that sold this far from its value is not the one that the roll describes.
OFF_ROLL_FACTOR = 10
# Without coordinates, parcels are neighbours if their ids differ only in this many last characters.
NEIGHBOUR_ID_ENDING = 4
# A deed number used on more days than this is a filler, such as 9999.
MAX_DAYS_PER_DEED = 3

REASONS = {
    "withdrawn": "A corrected file no longer lists the sale.",
    "nominal": "The price is nominal.",
    "date": "The date is unreadable, a placeholder or in the future.",
    "office": "The office marked the sale as not valid.",
    "multi_parcel": "One deed covers several parcels.",
    "duplicate": "The same transfer is listed again.",
    "conflict": "The parcel has another price on the same day.",
    "likely_multi_parcel": (
        "Neighbouring parcels share this date and unusual price, so it is "
        "likely a multi-parcel sale."
    ),
    "outlier": "The price is far from those of similar parcels and is held for review.",
    "off_roll": "The price is far from the parcel's value on the roll and is held for review.",
}


def judge_sales(listed: ListingFrame) -> tuple[pd.DataFrame, pd.Series]:
    """One sale for each deed, keyed by its first listing, and each listing's key."""
    listed = listed.sort_index().assign(deed=_real_deeds(listed).mask(listed["withdrawn"]))
    keys = _deed_keys(listed)
    deeds = listed.groupby(keys)
    sales = listed.loc[listed.index == keys].assign(
        price=deeds["price"].max(), date=deeds["date"].min(), rule=pd.Series(dtype="str")
    )

    def set_aside(rule: str, which: pd.Series) -> None:
        sales.loc[which.reindex(sales.index, fill_value=False) & sales["rule"].isna(), "rule"] = (
            rule
        )

    set_aside("withdrawn", sales["withdrawn"].astype(bool))
    set_aside("nominal", sales["price"] < NOMINAL_PRICE)
    impossible = (sales["date"] <= LATEST_PLACEHOLDER_DATE) | (
        sales["date"] > pd.Timestamp(date.today())
    )
    set_aside("date", impossible | (sales["date"] == EPOCH) | sales["unread_date"].notna())
    stated = listed["parcel_count"].groupby(keys).max()
    set_aside("multi_parcel", (deeds["parcel"].nunique() > 1) | (stated > 1))
    set_aside("office", ~listed["office_valid"].fillna(True).astype(bool).groupby(keys).all())
    set_aside("duplicate", _repeats(sales[sales["rule"].isna()]))
    standing = sales[sales["rule"].isna() & sales["date"].notna()]
    set_aside("conflict", _conflicts(standing))
    standing = sales[sales["rule"].isna()]
    excess, spread = _excess_over_similar(standing)
    set_aside("likely_multi_parcel", _bundles(standing, excess))
    set_aside("outlier", excess.abs() > np.maximum(np.log(OUTLIER_FACTOR), 6 * spread))
    set_aside("off_roll", _is_off_the_roll(sales[sales["rule"].isna()], excess))

    reasons = sales["rule"].map(REASONS).astype("str").fillna("")
    coded = (sales["rule"] == "office") & sales["office_code"].notna()
    reasons[coded] += " Its code is " + sales.loc[coded, "office_code"] + "."
    reasons[deeds["date"].nunique() > 1] += " The deed is listed under different dates."
    verdicts = {
        "valid": sales["rule"].isna(),
        "rule": sales["rule"].fillna("").replace("off_roll", "outlier"),
        "reason": reasons.str.strip(),
    }
    return sales[["price", "date"]].assign(deed=sales["deed"].fillna(""), **verdicts), keys


def _real_deeds(listed: ListingFrame) -> pd.Series:
    deeds = listed["deed"].where(listed["deed"].str.contains("[1-9]")).str.upper()
    year = listed["date"].dt.year.fillna(0)
    return deeds.mask(
        listed["date"].groupby([deeds, year]).transform("nunique") > MAX_DAYS_PER_DEED
    )


def _deed_keys(listed: ListingFrame) -> pd.Series:
    """Numbers restart in some counties, so a deed must also agree in its price or its date."""
    groups = linked_groups([listed["deed"], listed["price"]], [listed["deed"], listed["date"]])
    return listed.index.to_series().groupby(groups).transform("min")


def _repeats(sales: pd.DataFrame) -> pd.Series:
    """Some systems also copy a vetted price into the parcel's other transfers, years apart."""
    vouched = sales["office_valid"].fillna(False).astype(bool)
    echoes = sales["office_valid"].isna() & vouched.groupby(
        [sales["parcel"], sales["price"]]
    ).transform("any")
    gaps = sales[~echoes].sort_values("date").groupby(["parcel", "price"])["date"].diff()
    return echoes | (gaps <= pd.Timedelta(days=DUPLICATE_DAYS)).reindex(
        sales.index, fill_value=False
    )


def _conflicts(sales: pd.DataFrame) -> pd.Series:
    """Of several prices on one day, only one that the office alone vouches for stands."""
    vouched = sales["office_valid"].fillna(False).astype(bool)
    rivals = vouched.groupby([sales["parcel"], sales["date"]]).transform("sum") - vouched
    return sales.duplicated(["parcel", "date"], keep=False) & (~vouched | (rivals > 0))


def _excess_over_similar(sales: pd.DataFrame) -> tuple[pd.Series, pd.Series]:
    """Log price beyond what size, year and nearby sales suggest, and its usual spread."""
    built = sales["living_area"] > 0
    level = np.log(sales["price"]) - 0.7 * np.log(sales["living_area"].where(built, 1))
    years = level.groupby([sales["date"].dt.year // 2, built], dropna=False)
    overall = level.groupby(built).transform("median")
    level -= years.transform("median").where(years.transform("size") >= SIMILAR_SALES, overall)
    excess, spread = pd.Series(np.nan, sales.index), pd.Series(np.nan, sales.index)
    for _, group in level.groupby([sales["property_class"], built], dropna=False):
        if len(group) < MIN_TO_COMPARE:
            continue
        usual = pd.Series(group.median(), group.index)
        located = sales.loc[group.index].dropna(subset="longitude")
        if len(located) > SIMILAR_SALES:
            places = _places(located)
            _, nearest = KDTree(places).query(places, SIMILAR_SALES + 1)
            usual[located.index] = np.median(group[located.index].to_numpy()[nearest], axis=1)
        excess[group.index] = group - usual
        spread[group.index] = 1.48 * (group - usual).abs().median()
    return excess, spread


def _bundles(sales: pd.DataFrame, excess: pd.Series) -> pd.Series:
    dated = sales.dropna(subset="date")
    twins = dated[dated.duplicated(["date", "price"], keep=False)]
    numbers = twins["deed"].str.replace(r"\D", "", regex=True).str.lstrip("0")
    same_number = numbers.notna() & twins.assign(deed=numbers).duplicated(
        ["date", "price", "deed"], keep=False
    )
    unusual = ~(excess[twins.index] < np.log(BUNDLE_FACTOR)) | (twins["price"] % 50 != 0) & (
        twins["price"] % 1000 != 999
    )
    flagged = same_number.copy()
    suspects = twins[unusual & (numbers.isna() | same_number)]
    for _, group in suspects[suspects.duplicated(["date", "price"], keep=False)].groupby(
        ["date", "price"]
    ):
        if group["longitude"].isna().any():
            flagged[group.index] |= _are_neighbours_on_paper(group)
        else:
            places = _places(group)
            distances, _ = KDTree(places).query(places, 2)
            flagged[group.index] |= distances[:, 1] <= NEIGHBOUR_METRES
    return flagged


def _are_neighbours_on_paper(sales: pd.DataFrame) -> pd.Series:
    """Without coordinates, a shared date and price are chance unless the parcels lie together.

    Their ids then begin alike, or they are on one street. A price such as 187,340 is no chance.
    """
    ids = sales["account"].str.replace(r"\W", "", regex=True)
    blocks = ids.str[:-NEIGHBOUR_ID_ENDING].where(ids.str.len() > NEIGHBOUR_ID_ENDING + 1)
    streets = sales["address"].str.lower().str.extract(r"^\d\S*\s+(\D\S*\s*\S*)", expand=False)
    is_odd = (sales["price"] % 50 != 0) & (sales["price"] % 1000 != 999)
    near = [each.notna() & each.duplicated(keep=False) for each in (blocks, streets)]
    return near[0] | near[1] | is_odd


def _is_off_the_roll(sales: pd.DataFrame, excess: pd.Series) -> pd.Series:
    """Whether price and value differ wildly, beyond what they do for the class in those years.

    A building that sold at its neighbours' prices stands, as the roll may lag behind a new house.
    A sale from before the building is not compared.
    """
    built = sales["living_area"] > 0
    is_before = built & (sales["year_built"] >= sales["date"].dt.year)
    values = sales["total_value"].where(
        ~is_before & ~sales["vacant_at_sale"].fillna(False).astype(bool)
    )
    ratios = np.log(sales["price"] / values.where(values > 0))
    usual = pd.Series(ratios.median(), ratios.index)
    years = sales["date"].dt.year // 2
    for groups in (ratios.groupby(years), ratios.groupby([years, sales["property_class"]])):
        usual = groups.transform("median").where(groups.transform("count") >= SIMILAR_SALES, usual)
    off = ratios - usual
    is_ordinary = built & (excess[sales.index].abs() < np.log(2))
    if ratios.count() < MIN_TO_COMPARE:
        return pd.Series(False, sales.index)
    return (off.abs() > max(np.log(OFF_ROLL_FACTOR), 9 * off.abs().median())) & ~is_ordinary


def _places(sales: pd.DataFrame) -> np.ndarray:
    latitude = sales["latitude"].to_numpy()
    return ground_metres(sales["longitude"].to_numpy(), latitude, latitude.mean())
