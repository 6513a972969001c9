"""The import itself: read, sort the rows, store, report."""

from dataclasses import dataclass, field

import msgspec
import pandas as pd
from django.db import transaction

from parcels.core import accounts
from parcels.core.frames import RowFrame
from parcels.core.geometry import is_outline
from parcels.core.mapping import Mapping
from parcels.core.membership import is_among
from parcels.core.recognition.columns import is_map
from parcels.core.records import Records, read_records
from parcels.core.scale import parse_scale
from parcels.core.sources import read_source, source_name
from parcels.core.table import ReadOptions, Table
from parcels.models import Assessment, Jurisdiction, Outline, Parcel, Sale, SaleListing, Topic
from parcels.services.audit import Actor, record
from parcels.services.frames import parcel_keys, remembered_mappings
from parcels.services.grades import settle_scale
from parcels.services.importing import lineage, outlines, report
from parcels.services.importing.accounts import (
    store_assessments,
    store_parcels,
    stored_assessments,
    stored_years,
)
from parcels.services.importing.buildings import combine_with_stored
from parcels.services.importing.sales import judge_listings, store_listings
from parcels.services.jurisdictions import ensure_jurisdiction, slug_to_import, writing
from parcels.services.roll_lock import holding_roll
from parcelsight.database.first_load import first_load
from parcelsight.database.frames import refresh_statistics
from parcelsight.errors import InputError
from parcelsight.progress import stage
from parcelsight.summary import Summary

_AUDITED = "Imported {source}: {added:,} added, {updated:,} updated, {rejected:,} rejected."


@dataclass(frozen=True)
class ImportOptions:
    read: ReadOptions = field(default_factory=ReadOptions)
    mapping: Mapping = field(default_factory=Mapping)
    condition_scale: str | None = None
    keep_personal: bool = False
    dry_run: bool = False
    list_columns: bool = False


def import_source(
    *, source: str, slug: str | None, options: ImportOptions | None = None, actor: Actor = None
) -> Summary:
    options = options or ImportOptions()
    slug = slug_to_import(slug)
    scale = parse_scale(options.condition_scale) if options.condition_scale else None
    remembered = remembered_mappings(slug)
    with stage(f"Reading {source_name(source)}"):
        table = read_source(source, options.read)
        records = read_records(table, options.mapping, remembered, options.keep_personal)
    if not any(records.mapping.columns.values()) and table.shapes is None:
        raise InputError(
            f"No column of {source_name(source)} is recognised. Name them with --column ROLE=NAME, "
            "as in --column id=PIN --column price=AMOUNT."
        )

    with holding_roll(slug), writing(slug), stage("Storing"):
        jurisdiction = ensure_jurisdiction(slug=slug)
        if "geometry" in records.rows:
            is_stated = options.mapping.crs or "x" in options.mapping.columns
            outlines.check_same_area(jurisdiction, records.rows, may_move=bool(is_stated))
        if is_map(table, records.mapping.columns, options.mapping.columns):
            outcome, sale_reasons = _store_map(jurisdiction, records), pd.Series(dtype="str")
        else:
            _keep_stored_numbers(jurisdiction, table, records)
            outcome, sale_reasons = _store_accounts(jurisdiction, records)
        remarks = report.report_rows(slug, table, records, sale_reasons)
        if outcome.empty:
            row, reason = min(records.remarks.rejections.items())
            raise InputError(
                f"Every row was rejected. Row {row}: {reason} See {remarks['rejected_file']}"
            )
        summary = {
            "jurisdiction": slug,
            "source": source_name(source),
            "dry_run": options.dry_run,
            **report.count_rows(table, records, outcome),
            **report.describe_mapping(table, records),
            "condition": settle_scale(jurisdiction=jurisdiction, stated=scale),
            **remarks,
            "stored": report.describe_stored(jurisdiction),
        }
        if is_changed := outcome.any() or records.mapping not in remembered_mappings(slug):
            mapping = msgspec.to_builtins(records.mapping)
            jurisdiction.imports.create(source=summary["source"], mapping=mapping, summary=summary)
            text = _AUDITED.format(**summary)
            record(jurisdiction, actor, Topic.IMPORT, text)
        if scale:
            text = f"Stated the condition scale {jurisdiction.condition_scale}."
            record(jurisdiction, actor, Topic.MODEL_SETTINGS, text)
        if is_changed or scale:
            jurisdiction.revise()
        transaction.set_rollback(options.dry_run)
    if options.list_columns:
        summary["columns"] = list(table.cells.columns)
    return summary


def _keep_stored_numbers(jurisdiction: Jurisdiction, table: Table, records: Records) -> None:
    """An id that a workbook shows as 012-34 may already be stored as its number, 1234."""
    if table.numbers_shown and "id" in records.rows:
        ids, stored = records.rows["id"], set(parcel_keys(jurisdiction).index)
        numbers = table.numbers_shown.items()
        meant = {text: n for text, n in numbers if n in stored and text not in stored}
        records.rows["id"] = ids.map(meant).astype("str").fillna(ids)


def _store_map(jurisdiction: Jurisdiction, records: Records) -> pd.Series:
    rows, remarks = records.rows, records.remarks
    remarks.reject(pd.Series("The map id is blank.", rows.index[rows["map_keys"].isna()]))
    remarks.reject(pd.Series("The row has no geometry.", rows.index[rows["geometry"].isna()]))
    outcome = outlines.store_outlines(jurisdiction, _accepted(rows, records))
    refresh_statistics(Outline)
    outlines.join_outlines(jurisdiction)
    judge_listings(jurisdiction)
    return outcome


def _store_accounts(jurisdiction: Jurisdiction, records: Records) -> tuple[pd.Series, pd.Series]:
    """By row, what storing it did, and the reason for any sale of it that is set aside."""
    keys = parcel_keys(jurisdiction)
    rows = _sorted_accounts(jurisdiction, records, keys)
    if rows.empty:
        return pd.Series(dtype="int64"), pd.Series(dtype="str")
    assessed = stored_assessments(keys[is_among(keys.index.to_series(), rows["id"])])
    earlier_years = stored_years(jurisdiction)
    years = rows.get("roll_year", pd.Series(dtype="float64"))
    is_new_roll = bool(years.max() > earlier_years.max())
    with first_load(len(rows), Parcel, Assessment):
        rows["parcel"], parcel_outcome = store_parcels(jurisdiction, rows, keys, assessed)
        listings = store_listings(jurisdiction, rows, records.sales, records.mapping, is_new_roll)
        rows["stored_date"] = listings["stored_date"].groupby(level=0).first()
        assessment_outcome = store_assessments(rows, assessed, records.mapping.lists_sales)
    refresh_statistics(Parcel, Assessment, SaleListing)
    if "map_keys" in rows and "geometry" in rows:
        drawn = is_outline(rows["geometry"]) & rows["map_keys"].notna()
        outlines.store_outlines(jurisdiction, rows[drawn])
    outlines.join_outlines(jurisdiction)
    if "roll_year" in rows and pd.concat([years, earlier_years]).nunique() > 1:
        lineage.compare_roll_years(jurisdiction, rows, records.remarks)
    if "parent_id" in rows:
        lineage.link_parents(jurisdiction, rows, records.remarks)
    reasons = listings["listing"].map(judge_listings(jurisdiction)).astype("str")
    refresh_statistics(Sale)
    outcome = pd.concat([parcel_outcome, assessment_outcome, listings["outcome"]])
    return outcome.groupby(level=0).max(), reasons[reasons != ""]


def _sorted_accounts(jurisdiction: Jurisdiction, records: Records, keys: pd.Series) -> RowFrame:
    """The rows that can be stored, each with its id and the date of its own sale."""
    if "id" not in records.rows:
        records.rows["id"] = accounts.ids_from_content(records.rows, records.sales)
    own_sale = records.sales[records.sales["place"] == 0]
    rows = records.rows.assign(sold=own_sale["date"], price=own_sale["price"])
    rows["id"] = accounts.checked_ids(rows["id"], keys.index.to_series(), records.remarks)
    rows = _accepted(rows, records)
    accounts.reject_contradictions(rows, records.remarks)
    if records.mapping.lists_sales:
        return accounts.combine_buildings(_accepted(rows, records))
    return combine_with_stored(jurisdiction, _accepted(rows, records), len(keys), records.remarks)


def _accepted(rows: RowFrame, records: Records) -> RowFrame:
    rejected = rows.index.intersection(list(records.remarks.rejections))
    return rows.drop(index=rejected) if len(rejected) else rows
