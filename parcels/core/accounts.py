"""Sorts a file's rows by account: which describe a parcel, a building of it, or only a sale."""

import numpy as np
import pandas as pd

from parcels.core.frames import RowFrame
from parcels.core.membership import is_among
from parcels.core.remarks import Remarks
from parcels.core.roles import ATTRIBUTE, FACTS
from parcels.core.text import SHORTEST_RESPELLED_ID, as_text, match_ids, only_match, unpunctuated

_SUMMED = ["living_area", "replacement_cost"]
# Rolls give these on the first building, on every one, or split among them.
SUMMED_UNLESS_REPEATED = ["lot_area", "land_value", "building_value", "total_value"]


def description_columns(rows: RowFrame) -> list[str]:
    return [name for name in rows if name in FACTS or name.startswith(ATTRIBUTE)]


def accepted(rows: RowFrame, remarks: Remarks) -> RowFrame:
    rejected = rows.index.intersection(list(remarks.rejections))
    return rows.drop(index=rejected) if len(rejected) else rows


def ids_from_content(rows: RowFrame, sales: pd.DataFrame) -> pd.Series:
    """Ids for a file that has none. Row numbers would mix up the parcels of two such files."""
    first_sale = sales.loc[sales["place"] == 0, ["date"]]
    content = (
        rows.drop(columns="geometry", errors="ignore")
        .round(6)
        .join(first_sale)
        .dropna(axis="columns", how="all")
    )
    # Where a row says which place it means, other columns may come, go or be corrected.
    if "address" in content or "longitude" in content:
        content = content.filter(["address", "longitude", "latitude", "living_area", "date"])
    content = content.apply(as_text).assign(row="")
    digests = pd.util.hash_pandas_object(content[sorted(content)], index=False)
    ids = digests.map("row-{:016x}".format).astype("str")
    repeat = ids.groupby(ids).cumcount()
    return ids.where(repeat == 0, ids + "-" + (repeat + 1).astype("str"))


def checked_ids(ids: pd.Series, stored: pd.Series, remarks: Remarks) -> pd.Series:
    """Rejects what cannot be an id. One that is only formatted anew takes the stored form."""
    remarks.reject(pd.Series("The id is blank.", ids.index[ids.isna()]))
    remarks.reject_overlong(ids, "The id")
    rounded = ids[ids.str.fullmatch(r"\d([.,]\d+)?[eE]\+\d+")]
    remarks.reject("A spreadsheet has rounded the id to " + rounded + ". Export ids as text.")
    new = ids[~is_among(ids, stored)].dropna()
    meant = stored_ids(new, stored[~is_among(stored, ids)]) if len(stored) else new[:0]
    given = new[meant.index]
    # A spreadsheet drops zeros. Only an office adds them, to long ids or to most of them.
    is_padded = (given.str.len() > meant.str.len()) & (
        (meant.str.len() >= SHORTEST_RESPELLED_ID) | (len(meant) > max(len(ids) / 2, 1))
    )
    respelled = meant[(unpunctuated(meant) == unpunctuated(given)) | is_padded]
    remarks.warn(new[respelled.index], "The id is stored in another form, which is kept.")
    meant = meant.drop(respelled.index)
    remarks.reject(
        "The id " + new[meant.index] + " looks like the stored id " + meant
        + ", with leading zeros or letter case changed."
    )  # fmt: skip
    return respelled.combine_first(ids)


def stored_ids(ids: pd.Series, stored: pd.Series) -> pd.Series:
    """For those ids that are a stored one in another form, that one."""
    if ids.empty:
        return ids
    parts = [each.str.replace(r"[-_ ./]+", "-", regex=True) for each in (ids, stored)]
    return match_ids(ids, stored).fillna(only_match(parts[0], stored, parts[1])).dropna()


def reject_contradictions(rows: RowFrame, remarks: Remarks) -> None:
    """Rows may repeat an id for another roll year, sale, building or piece of outline."""
    keys = [name for name in ("id", "roll_year", "building", "sold", "price") if name in rows]
    repeated = rows[rows.duplicated(keys, keep=False)]
    if repeated.empty:
        return
    # The pieces of one outline differ in what a GIS computes for them, but not in their facts.
    compared = [n for n in description_columns(rows) if n in FACTS or "geometry" not in rows]
    first = (
        repeated.index.to_series()
        .groupby([repeated[k] for k in keys], dropna=False)
        .transform("first")
    )
    values = repeated[[name for name in compared if name != "lot_area" or "geometry" not in rows]]
    first_values = values.loc[first].set_axis(values.index)
    differs = ((values != first_values) & (values.notna() | first_values.notna())).any(
        axis="columns"
    )
    remarks.reject(
        "Row " + first[differs].astype("str") + " has the same id and other values. If the rows "
        "are separate years or buildings, add --column roll_year=NAME or building=NAME."
    )


def combine_buildings(rows: RowFrame) -> RowFrame:
    """Gives every row of an account its main building's facts, with areas and costs added up."""
    keys = [name for name in ("id", "roll_year", "sold") if name in rows]
    if "building" not in rows:
        return rows
    buildings = rows.drop_duplicates([*keys, "building"])
    size = buildings.get("living_area", pd.Series(0, buildings.index)).fillna(0)
    buildings = buildings.iloc[np.argsort(-size.to_numpy(), kind="stable")]
    accounts = buildings.groupby(keys, dropna=False, sort=False)
    main = buildings.drop_duplicates(keys)[[*keys, *description_columns(rows)]].copy()
    for name in buildings.columns.intersection(_SUMMED):
        main[name] = accounts[name].transform("sum", min_count=1)
    for name in buildings.columns.intersection(SUMMED_UNLESS_REPEATED):
        amounts = buildings[name].replace(0, np.nan).groupby(accounts.ngroup())
        whole = amounts.transform("max").where(
            amounts.transform("nunique") <= 1, amounts.transform("sum")
        )
        main[name] = whole.fillna(main[name])
    main[f"{ATTRIBUTE}buildings"] = accounts["id"].transform("size").astype("float64")
    listed = [name for name in ("building", *FACTS) if name in rows]
    several = buildings[accounts["id"].transform("size") > 1]
    details = pd.Series(
        {
            group.index[0]: group[listed].to_json(orient="records")
            for _, group in several.groupby(keys, dropna=False)
        },
        dtype="str",
    )
    main["buildings"] = details
    own = rows.drop(columns=description_columns(rows))
    return own.merge(main, on=keys, how="left").set_axis(rows.index)


def with_blank_years(stored: pd.DataFrame, latest: pd.DataFrame) -> pd.DataFrame:
    """Stored records by the `roll_year` that names them. A blank one speaks of the latest."""
    dated = stored.dropna(subset="roll_year").astype({"roll_year": "float64"})
    return pd.concat([dated, latest.assign(roll_year=float("nan"))], ignore_index=True)


def latest_descriptions(rows: RowFrame) -> RowFrame:
    """For each account and roll year, the row of its latest sale, or else its first row."""
    keys = [name for name in ("id", "roll_year") if name in rows]
    ordered = rows.sort_values("sold", ascending=False, kind="stable")
    return ordered.drop_duplicates(keys).sort_index()
