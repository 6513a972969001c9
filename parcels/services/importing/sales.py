"""Stores the sales that a file lists, and judges all of a jurisdiction's sales anew."""

from dataclasses import dataclass
from itertools import takewhile

import pandas as pd

from parcels.core.frames import RowFrame
from parcels.core.mapping import Mapping, is_alike
from parcels.core.records import Records
from parcels.core.sale_matching import IDENTITY, match_sales
from parcels.core.table import Table
from parcels.core.text import squash
from parcels.models import Import, Jurisdiction, Sale, SaleListing
from parcels.services.frames import load_listings, remembered_mappings
from parcels.services.importing.corrections import Correction
from parcels.services.importing.descriptions import REPLACE, stored_description
from parcels.services.importing.history import delete_rows
from parcels.services.importing.outcome import outcomes
from parcels.services.importing.renumbering import current_ids
from parcelsight.database.frames import copy_frame, execute, new_keys, update_rows
from parcelsight.database.keys import key_list
from parcelsight.database.large_reads import read_large_frame

_FIELDS_OF_ROLE = {role: [role] for role in ("deed", "parcel_count", "vacant_at_sale")}
_FIELDS_OF_ROLE |= {role: ["office_code", "office_valid"] for role in ("valid", "sale_mark")}
# A sale that has moved to a roll's columns for earlier sales keeps what was known of it.
_UPDATES = REPLACE | {
    "deed": "coalesce(nullif(given.deed, ''), stored.deed)",
    "office_code": "coalesce(nullif(given.office_code, ''), stored.office_code)",
    "office_valid": "coalesce(given.office_valid, stored.office_valid)",
    "parcel_count": "coalesce(given.parcel_count, stored.parcel_count)",
    "vacant_at_sale": "coalesce(given.vacant_at_sale, stored.vacant_at_sale)",
}


@dataclass(frozen=True)
class SalesFile:
    current: Import
    table: Table
    records: Records
    is_new_year: bool
    is_old_year: bool

    @property
    def price_columns(self) -> list[str]:
        return [squash(name) for name in self.records.mapping.columns.get("price", [])]


def store_listings(
    file: SalesFile, rows: RowFrame, correction: Correction | None, keys: pd.Series
) -> pd.DataFrame:
    """By row, each of its sales: the `listing`, `place`, `price` and `outcome`, the `stored_date`
    that it had before, and whether it `is_corrected` or `is_withdrawn`.
    """
    mapping, sales = file.records.mapping, file.records.sales
    columns = sales["place"].map(dict(enumerate(file.price_columns))).astype("str")
    sales = sales.assign(source_column=columns).join(rows["parcel"], how="inner")
    sales = sales.reset_index(names="row")
    stored = _stored_listings(file)
    former = _formerly_read(correction, stored, keys)
    every = sales[sales["price"].notna()].sort_values(["place", "row"])
    given = every.drop_duplicates(IDENTITY)
    places = given[["row", "place"]].merge(former.drop_duplicates(["row", "place"]), how="left")
    given = given.assign(replaces=places["id"].astype("Int64").set_axis(given.index))
    is_blank = sales["price"].isna() & sales["source_column"].notna()
    blanks = sales.loc[is_blank, ["row", "parcel", "date", "source_column"]]
    matches = match_sales(given, blanks, stored, not mapping.lists_sales, file.is_new_year)

    wrong = former.loc[~former["id"].isin(matches.found), "id"]
    delete_rows(SaleListing.objects.filter(pk__in=key_list(wrong)))
    gone = matches.withdrawn[~matches.withdrawn.isin(wrong)]
    ids, changed = _write_listings(given, matches.found, rows, mapping, correction)
    changed.append(update_rows(pd.DataFrame({"id": gone, "withdrawn": True}), SaleListing))

    listed = every.merge(given[IDENTITY].assign(listing=ids), how="left").set_index("row")
    listed = pd.concat([listed[["listing", "place", "price", "date"]], gone.to_frame("listing")])
    keyed = listed["listing"].astype("Int64")
    before = stored.set_index("id").reindex(keyed).set_axis(keyed.index)
    is_same = (before["price"] == listed["price"]) & (
        (before["date"] == listed["date"]) | before["date"].isna() & listed["date"].isna()
    )
    return listed.assign(
        outcome=outcomes(keyed, ids[matches.found.isna()], pd.concat(changed)),
        stored_date=before["date"],
        is_corrected=keyed.isin(matches.found.dropna()) & ~is_same,
        is_withdrawn=keyed.isin(gone),
    )


def _stored_listings(file: SalesFile) -> pd.DataFrame:
    """The jurisdiction's listings, with what `match_sales` asks about each."""
    jurisdiction, mapping = file.current.jurisdiction, file.records.mapping
    listings = SaleListing.objects.filter(parcel__jurisdiction=jurisdiction)
    stored = read_large_frame(
        listings, "id", *IDENTITY, "deed", "source_column", "from_roll", "withdrawn"
    ).astype({"from_roll": bool, "withdrawn": bool})
    imports = list(jurisdiction.imports.standing().of_data().defer("summary"))
    # A roll and a list of sales may give their prices one name, and are still two sources.
    is_list = mapping.lists_sales or any(
        each.lists_sales and is_alike(file.table, each)
        for each in remembered_mappings(jurisdiction.slug)
    )
    stored["is_own"] = stored["source_column"].isin(file.price_columns) & (
        stored["from_roll"] | is_list
    )
    stored["may_be_newer"] = file.is_old_year
    if any(each.last_parcel for each in imports):
        for supplement in takewhile(lambda each: not each.last_parcel, imports):
            for after, _ in (supplement.added_keys or {}).get(SaleListing._meta.db_table, []):
                stored["may_be_newer"] |= (stored["id"] > after).astype(bool)
    return stored


def _formerly_read(
    correction: Correction | None, stored: pd.DataFrame, keys: pd.Series
) -> pd.DataFrame:
    """The `id` of the listing that the wrong columns made of each `row` and `place`."""
    if correction is None:
        return pd.DataFrame(columns=["row", "place", "id"], dtype="int64")
    former, jurisdiction = correction.former, correction.earlier.jurisdiction
    parcels = current_ids(jurisdiction, former.rows["id"]).map(keys).astype("Int64")
    sales = former.sales.dropna(subset="price").join(parcels.rename("parcel"))
    own = stored[stored["source_column"].isin(correction.price_columns)]
    return sales.reset_index(names="row").merge(own, on=IDENTITY)[["row", "place", "id"]]


def _write_listings(
    given: pd.DataFrame,
    matches: pd.Series,
    rows: RowFrame,
    mapping: Mapping,
    correction: Correction | None,
) -> tuple[pd.Series, list[pd.Series]]:
    """Every given sale's id, and the ids of the stored ones that changed."""
    frame = given[["price", "date", "unread_date"]].assign(id=matches, withdrawn=False)
    new, rules = matches.isna(), dict(_UPDATES)
    for role, fields in _FIELDS_OF_ROLE.items():
        # A mark that is taken off leaves a blank, which must then replace it.
        is_mark = role == "sale_mark" and mapping.columns.get(role) and not given["place"].any()
        if is_mark or (correction and role in correction.roles):
            rules |= {name: f"given.{name}" for name in fields}
        if mapping.columns.get(role) or (correction and role in correction.roles):
            frame[fields] = given[fields]
    frame.loc[new, "id"] = new_keys(SaleListing, int(new.sum()))
    origins = given[["parcel", "source_column"]].rename(columns={"parcel": "parcel_id"})
    origins["from_roll"] = not mapping.lists_sales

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
    is_replacing = matches.isin(given["replaces"].dropna())
    changed = [update_rows(frame.join(origins)[is_replacing], SaleListing, rules)]
    for part in (frame[as_sold].join(descriptions), frame[~as_sold]):
        is_new = new[part.index]
        copy_frame(part.join(origins).assign(sale_id=part["id"])[is_new], SaleListing)
        changed.append(update_rows(part[~is_new], SaleListing, rules))
    return frame["id"], changed


def judge_listings(jurisdiction: Jurisdiction) -> pd.Series:
    """Rebuilds the sales, keeping analysts' decisions. Returns why listings are not valid."""
    listed = load_listings(jurisdiction)
    if listed.empty:
        delete_rows(jurisdiction.sales.all())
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
    aside = read_large_frame(
        jurisdiction.sales.filter(valid=False), "id", "reason", "decision_reason"
    )
    reasons = aside["decision_reason"].fillna(aside["reason"]).fillna("It awaits a new decision.")
    return keys.map(reasons.set_axis(aside["id"])).dropna()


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
