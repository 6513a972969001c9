"""Stores the sales that a file lists, and judges all of a jurisdiction's sales anew."""

import pandas as pd

from parcels.core.mapping import Mapping
from parcels.core.sale_matching import IDENTITY, match_sales
from parcels.models import Jurisdiction, Sale, SaleListing
from parcels.services.frames import load_listings
from parcels.services.importing.descriptions import REPLACE, stored_description
from parcels.services.importing.outcome import outcomes
from parcelsight.database.frames import copy_frame, execute, new_keys, read_frame, update_rows

_FIELDS_OF_ROLE = {"deed": ["deed"], "valid": ["office_code", "office_valid"]}


def store_listings(
    jurisdiction: Jurisdiction, rows: pd.DataFrame, sales: pd.DataFrame, mapping: Mapping
) -> pd.DataFrame:
    """The `listing` and `outcome` of each sale, indexed by its row."""
    priced = sales[sales["price"].notna() & sales.index.isin(rows.index)]
    every = priced.join(rows["parcel"]).reset_index(names="row").sort_values(["place", "row"])
    given = every.drop_duplicates(IDENTITY)
    listings = SaleListing.objects.filter(parcel__jurisdiction=jurisdiction)
    stored = read_frame(listings, "id", "parcel", "date", "price", "deed")
    frame = given[["price", "date", "unread_date"]].assign(id=match_sales(given, stored))
    for role, fields in _FIELDS_OF_ROLE.items():
        if mapping.columns.get(role):
            frame[fields] = given[fields]
    new = frame["id"].isna()
    frame.loc[new, "id"] = new_keys(SaleListing, int(new.sum()))

    # A roll describes a parcel as it stands, except where it repeats it for each sale.
    repeated = rows.duplicated(
        rows.columns.intersection(["id", "roll_year", "building"]), keep=False
    )
    as_sold = (given["place"] == 0) & (
        given["row"].map(repeated).astype(bool) | mapping.lists_sales
    )
    descriptions = stored_description(rows.loc[given.loc[as_sold, "row"]]).set_axis(
        given.index[as_sold]
    )
    changed = []
    for part in (frame[as_sold].join(descriptions), frame[~as_sold]):
        is_new = new[part.index]
        copy_frame(
            part.assign(parcel_id=given["parcel"][part.index], sale_id=part["id"])[is_new],
            SaleListing,
        )
        changed.append(update_rows(part[~is_new], SaleListing, REPLACE))

    keyed = every.merge(given[IDENTITY].assign(listing=frame["id"]), how="left").set_index("row")
    return keyed[["listing"]].assign(
        outcome=outcomes(keyed["listing"], frame.loc[new, "id"], pd.concat(changed)).to_numpy()
    )


def judge_listings(jurisdiction: Jurisdiction) -> pd.Series:
    """Rebuilds the sales, keeping analysts' decisions. Returns the rules' reason by listing."""
    listed = load_listings(jurisdiction)
    if listed.empty:
        return pd.Series(dtype="str")
    # SciPy is slow to load, and a roll without sales does not need it.
    from parcels.core.sale_rules import judge_sales

    sales, keys = judge_sales(listed)
    frame = sales.drop(columns="valid").reset_index(names="id")
    stored = read_frame(jurisdiction.sales.all(), "id")["id"]
    known = frame["id"].isin(stored)
    copy_frame(frame[~known].assign(jurisdiction_id=jurisdiction.pk), Sale)
    update_rows(frame[known], Sale)
    moved = keys[keys != listed["sale_id"][keys.index]]
    update_rows(moved.rename("sale_id").rename_axis("id").reset_index(), SaleListing)
    execute("DELETE FROM parcels_sale WHERE id = ANY(%s)", [stored[~stored.isin(keys)].tolist()])
    return keys.map(sales["reason"])
