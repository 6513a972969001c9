"""Stores the sales that a file lists, and judges all of a jurisdiction's sales anew."""

import pandas as pd

from parcels.core.frames import RowFrame
from parcels.core.mapping import Mapping
from parcels.core.sale_matching import IDENTITY, match_sales, withdrawn_sales
from parcels.core.text import squash
from parcels.models import Jurisdiction, Sale, SaleListing
from parcels.services.frames import load_listings
from parcels.services.importing.descriptions import REPLACE, stored_description
from parcels.services.importing.outcome import outcomes
from parcelsight.database.frames import copy_frame, execute, new_keys, update_rows
from parcelsight.database.large_reads import read_large_frame

_FIELDS_OF_ROLE = {"deed": ["deed"], "valid": ["office_code", "office_valid"]}
# A sale that has moved to a roll's columns for earlier sales keeps what was known of it.
_UPDATES = REPLACE | {
    "deed": "coalesce(nullif(given.deed, ''), stored.deed)",
    "office_code": "coalesce(nullif(given.office_code, ''), stored.office_code)",
    "office_valid": "coalesce(given.office_valid, stored.office_valid)",
}


def store_listings(
    jurisdiction: Jurisdiction,
    rows: RowFrame,
    sales: pd.DataFrame,
    mapping: Mapping,
    is_new_roll: bool,
) -> pd.DataFrame:
    """By row: each sale's `listing`, its `outcome`, and the `stored_date` that it had before."""
    columns = dict(enumerate(map(squash, mapping.columns.get("price", []))))
    sales = sales.assign(source_column=sales["place"].map(columns).astype("str")).join(
        rows["parcel"], how="inner"
    )
    every = sales[sales["price"].notna()].reset_index(names="row").sort_values(["place", "row"])
    given = every.drop_duplicates(IDENTITY)
    listings = SaleListing.objects.filter(parcel__jurisdiction=jurisdiction)
    stored = read_large_frame(listings, "id", *IDENTITY, "deed", "source_column")
    matches, is_sent_again = match_sales(given, stored, is_new_roll)
    ids, changed = _write_listings(given, matches, rows, mapping)

    keyed = every.merge(given[IDENTITY].assign(listing=ids), how="left").set_index("row")["listing"]
    if is_sent_again:
        unpriced = sales.loc[sales["price"].isna(), ["parcel", "date", "source_column"]]
        gone = withdrawn_sales(unpriced, stored[~stored["id"].isin(ids)], matches.count())
        changed.append(update_rows(pd.DataFrame({"id": gone, "withdrawn": True}), SaleListing))
        keyed = pd.concat([keyed, gone])
    return pd.DataFrame(
        {
            "listing": keyed,
            "outcome": outcomes(keyed, ids[matches.isna()], pd.concat(changed)),
            "stored_date": stored.set_index("id")["date"].reindex(keyed).set_axis(keyed.index),
        }
    )


def _write_listings(
    given: pd.DataFrame, matches: pd.Series, rows: RowFrame, mapping: Mapping
) -> tuple[pd.Series, list[pd.Series]]:
    """Every given sale's id, and the ids of the stored ones that changed."""
    frame, new = (
        given[["price", "date", "unread_date"]].assign(id=matches, withdrawn=False),
        matches.isna(),
    )
    for role, fields in _FIELDS_OF_ROLE.items():
        if mapping.columns.get(role):
            frame[fields] = given[fields]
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
    origins = given[["parcel", "source_column"]].rename(columns={"parcel": "parcel_id"})
    changed = []
    for part in (frame[as_sold].join(descriptions), frame[~as_sold]):
        is_new = new[part.index]
        copy_frame(part.join(origins).assign(sale_id=part["id"])[is_new], SaleListing)
        changed.append(update_rows(part[~is_new], SaleListing, _UPDATES))
    return frame["id"], changed


def judge_listings(jurisdiction: Jurisdiction) -> pd.Series:
    """Rebuilds the sales, keeping analysts' decisions. Returns the rules' reason by listing."""
    listed = load_listings(jurisdiction)
    if listed.empty:
        return pd.Series(dtype="str")
    # SciPy is slow to load, and a roll without sales does not need it.
    from parcels.core.sale_rules import judge_sales

    sales, keys = judge_sales(listed)
    frame = sales.drop(columns="valid").reset_index(names="id")
    stored = read_large_frame(jurisdiction.sales.all(), "id")["id"]
    known = frame["id"].isin(stored)
    copy_frame(frame[~known].assign(jurisdiction_id=jurisdiction.pk), Sale)
    update_rows(frame[known], Sale)
    moved = keys[keys != listed["sale_id"][keys.index]]
    _carry_decisions(listed["sale_id"][moved.index], moved)
    update_rows(moved.rename("sale_id").rename_axis("id").reset_index(), SaleListing)
    execute("DELETE FROM parcels_sale WHERE id = ANY(%s)", [stored[~stored.isin(keys)].tolist()])
    return keys.map(sales["reason"])


def _carry_decisions(before: pd.Series, after: pd.Series) -> None:
    """A decision follows its listings when deeds merge or split. In a clash, "not valid" wins."""
    execute(
        """
        UPDATE parcels_sale sale
        SET (decision, decision_reason, decided_by_id) = (old.decision, old.reason, old.author)
        FROM (
            SELECT DISTINCT ON (target) target, decision, decision_reason AS reason,
                   decided_by_id AS author
            FROM unnest(%s::bigint[], %s::bigint[]) AS moves (source, target)
            JOIN parcels_sale ON id = source WHERE decision IS NOT NULL
            ORDER BY target, decision, source
        ) old
        WHERE sale.id = old.target AND (sale.decision IS NULL OR sale.decision > old.decision)
        """,
        [before.tolist(), after.tolist()],
    )
