"""A file that lists only some of an account's buildings leaves its other buildings standing."""

import pandas as pd

from parcels.core.accounts import (
    SUMMED_UNLESS_REPEATED,
    combine_buildings,
    description_columns,
    with_blank_years,
)
from parcels.core.frames import RowFrame
from parcels.core.json_rows import decode_rows
from parcels.core.lineage import WHOLE_ROLL_SHARE
from parcels.core.remarks import Remarks
from parcels.core.roles import ATTRIBUTE, FACTS, NUMBER_FACTS
from parcels.core.text import loose_key
from parcels.models import Jurisdiction
from parcelsight.database.frames import read_sql

# Each building of each account that has several, with the attributes of the largest.
_STORED = f"""
    SELECT account AS id, roll.roll_year, roll.attributes::text AS attributes, building.*,
           NOT EXISTS (
               SELECT FROM parcels_assessment
               WHERE parcel_id = parcel.id AND roll_year > coalesce(roll.roll_year, 0)
           ) AS is_latest
    FROM parcels_assessment roll
    JOIN parcels_parcel parcel ON parcel.id = roll.parcel_id,
    jsonb_to_recordset(roll.buildings) AS building(building text, {
    ", ".join(f"{name} {'float8' if name in NUMBER_FACTS else 'text'}" for name in FACTS)
})
    WHERE jurisdiction_id = %s AND jsonb_typeof(roll.buildings) = 'array'
"""
# Accounts that are described as one building, whose number is not kept.
_SINGLE = """
    SELECT account AS id, roll_year::float8, year_built::float8, living_area, buildings IS NULL
           AND NOT from_sale AND (living_area > 0 OR year_built IS NOT NULL) IS TRUE AS is_single
    FROM parcels_assessment JOIN parcels_parcel parcel ON parcel.id = parcel_id
    WHERE jurisdiction_id = %s AND account = ANY(%s) ORDER BY roll_year NULLS FIRST
"""
_NOT_THE_FIRST = r"[2-9]|[1-9]\d|[b-z]"


def combine_with_stored(
    jurisdiction: Jurisdiction, rows: RowFrame, parcels: int, remarks: Remarks
) -> RowFrame:
    """As `combine_buildings`. Only a whole roll can say that a building is gone."""
    combined = combine_buildings(rows)
    if "building" not in rows or not parcels:
        return combined
    stored = read_sql(_STORED, [jurisdiction.pk])
    latest = stored[stored["is_latest"].astype(bool)]
    standing = parcels + len(latest) - latest["id"].nunique()
    if len(rows[["id", "building"]].drop_duplicates()) >= WHOLE_ROLL_SHARE * standing:
        return combined
    keys = ["id", "roll_year"] if "roll_year" in rows else ["id"]
    if len(unclear := _unclear_additions(jurisdiction, rows, keys)):
        remarks.reject(
            "Building " + unclear["building"] + " may add to the account's stored building or "
            "replace it. List all of its buildings, or leave the number blank to replace it."
        )
        rows, combined = rows.drop(index=unclear.index), combined.drop(index=unclear.index)
    stored = with_blank_years(stored, latest) if "roll_year" in rows else latest
    stored = stored[_are_among(stored, rows, keys)]
    # A row without a number cannot say which building it is, so it speaks for the account.
    unnumbered = rows["building"].isna() & ~_are_among(rows, stored, [*keys, "building"])
    stored = stored[~_are_among(stored, rows[unnumbered], keys)]
    if stored.empty:
        return combined
    given = rows[_are_among(rows, stored, keys)].drop(columns="sold")
    given, stored = (each.assign(building=loose_key(each["building"])) for each in (given, stored))
    whole = combine_buildings(_all_buildings(given, stored, keys)).loc[given.index]
    for name in [*description_columns(combined), "buildings"]:
        if name in whole:
            combined[name] = (
                whole[name].reindex(rows.index).where(rows.index.isin(given.index), combined[name])
            )
    return combined


def _unclear_additions(jurisdiction: Jurisdiction, rows: RowFrame, keys: list[str]) -> pd.DataFrame:
    """Rows of accounts whose first building the file omits, unless it repeats the stored one."""
    is_later = loose_key(rows["building"]).str.fullmatch(_NOT_THE_FIRST)
    later = rows[~_are_among(rows, rows[~is_later], keys)]
    if later.empty:
        return later
    stored = read_sql(_SINGLE, [jurisdiction.pk, later["id"].unique().tolist()])
    latest = stored.drop_duplicates("id", keep="last")
    stored = with_blank_years(stored, latest) if "roll_year" in rows else latest
    single = stored[stored["is_single"].astype(bool)]
    same = [*keys, *later.columns.intersection(["year_built", "living_area"])]
    repeating = later[_are_among(later, single, same)]
    return later[_are_among(later, single, keys) & ~_are_among(later, repeating, keys)]


def _all_buildings(given: pd.DataFrame, stored: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    """The file's rows, with the stored facts that it has no column for, and then the others."""
    each = [*keys, "building"]
    lacking = [name for name in FACTS if name not in given]
    known = stored[[*each, *lacking]].drop_duplicates(each)
    filled = given.merge(known, on=each, how="left").set_axis(given.index)
    others = stored[~_are_among(stored, given, each)]
    for name in given.columns.intersection(SUMMED_UNLESS_REPEATED):
        # An amount that stands on every building is the account's, so a new one replaces them all.
        amounts = stored[name].where(stored[name] > 0).groupby([stored[key] for key in keys])
        is_shared = (amounts.transform("nunique") == 1) & (amounts.transform("count") > 1)
        stated = given.loc[given[name] > 0, [*keys, name]].drop_duplicates(keys)
        new = others[keys].merge(stated, how="left")[name].set_axis(others.index)
        others[name] = new.where(is_shared).fillna(others[name])
    attributes = decode_rows(others["attributes"]).add_prefix(ATTRIBUTE)
    others = others[[*each, *FACTS]].join(attributes.filter(given.columns))
    return pd.concat([filled, others.set_axis(range(-len(others), 0))])


def _are_among(rows: RowFrame, others: pd.DataFrame, keys: list[str]) -> pd.Series:
    found = rows[keys].merge(others[keys].drop_duplicates(), how="left", indicator=True)
    return found["_merge"].eq("both").set_axis(rows.index)
