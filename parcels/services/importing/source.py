"""The import itself: read, compare, store, report."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import msgspec
import pandas as pd
from django.db import transaction

from parcels.core.accounts import accepted, ids_from_content
from parcels.core.mapping import Mapping, is_alike
from parcels.core.recognition.columns import is_map
from parcels.core.records import Records, read_records
from parcels.core.scale import parse_scale
from parcels.core.sources import read_source, source_name
from parcels.core.table import ReadOptions, Table
from parcels.models import Import, Outline, Topic
from parcels.services.audit import Actor, record
from parcels.services.frames import parcel_keys, remembered_mappings
from parcels.services.grades import settle_scale
from parcels.services.importing import comparison, corrections, history, outlines, report
from parcels.services.importing.outcome import Stored
from parcels.services.importing.roll import RollImport
from parcels.services.importing.sales import judge_listings
from parcels.services.jurisdictions import ensure_jurisdiction, slug_to_import, writing
from parcels.services.roll_lock import holding_roll
from parcels.services.sales import reopening_changed_sales
from parcelsight.database.frames import refresh_statistics
from parcelsight.errors import InputError
from parcelsight.progress import stage
from parcelsight.summary import Summary

_AUDITED = "Imported {source}: {added:,} added, {updated:,} updated, {rejected:,} rejected."
ROLL_YEARS = range(1000, 10_000)


@dataclass(frozen=True)
class ImportOptions:
    read: ReadOptions = field(default_factory=ReadOptions)
    mapping: Mapping = field(default_factory=Mapping)
    condition_scale: str | None = None
    roll_year: int | None = None
    keep_personal: bool = False
    dry_run: bool = False
    # Stores a file although it is unlike the stored data.
    confirm: bool = False
    # Is told the table's header, even if the table is then refused.
    on_header: Callable[[list[str]], object] | None = None


class StoppedError(InputError):
    """The file is unlike the stored data, and nobody has confirmed it."""

    def __init__(self, source: str, reasons: list[str]) -> None:
        super().__init__(
            f"{source} was stopped, and nothing is stored. {' '.join(reasons)} "
            "Add --dry-run to see what would change, or --confirm to store it anyway."
        )


def import_source(
    *, source: str, slug: str | None, options: ImportOptions | None = None, actor: Actor = None
) -> Summary:
    options, name = options or ImportOptions(), source_name(source)
    slug = slug_to_import(slug)
    scale = parse_scale(options.condition_scale) if options.condition_scale else None
    with stage(f"Reading {name}"):
        table = read_source(source, options.read)
        if options.on_header:
            options.on_header(list(table.cells.columns))
        records = _read(table, options.mapping, options, remembered_mappings(slug))
    if not any(records.mapping.columns.values()) and table.shapes is None:
        raise InputError(
            f"No column of {name} is recognised. Name them with --column ROLE=NAME, "
            "as in --column id=PIN --column price=AMOUNT."
        )

    with holding_roll(slug), writing(slug), stage("Storing"):
        jurisdiction, remembered = ensure_jurisdiction(slug=slug), remembered_mappings(slug)
        current = history.begin_import(jurisdiction, Import.Kind.DATA, name, actor)
        current.table_hash = corrections.table_hash(table)
        with history.recording(current), reopening_changed_sales(jurisdiction, actor):
            records, stored = _store(current, table, records, options, remembered)
            jurisdiction.refresh_from_db()
            condition = settle_scale(jurisdiction=jurisdiction, stated=scale)
        if stored.stops and not (options.confirm or options.dry_run):
            raise StoppedError(name, stored.stops)
        remarks = report.report_rows(jurisdiction, table, records, stored)
        if stored.outcome.empty:
            row, reason = min(records.remarks.rejections.items())
            raise InputError(
                f"Every row was rejected. Row {row}: {reason} See {remarks['rejected_file']}"
            )
        is_changed = history.has_changes(current) or records.mapping not in remembered
        summary = {
            "jurisdiction": slug,
            "source": name,
            "dry_run": options.dry_run,
            "import": current.number if is_changed else None,
            "confirmed" if options.confirm else "stopped": stored.stops,
            **report.count_rows(table, records, stored.outcome),
            **report.describe_mapping(table, records, stored.notes),
            "changes": stored.changes,
            "condition": condition,
            **remarks,
            "stored": report.describe_stored(jurisdiction),
        }
        if is_changed:
            _keep(current, records.mapping, summary, actor)
        else:
            current.delete()
        if scale:
            text = f"Stated the condition scale {jurisdiction.condition_scale}."
            record(jurisdiction, actor, Topic.MODEL_SETTINGS, text)
        if is_changed:
            jurisdiction.revise()
        transaction.set_rollback(options.dry_run)
    return summary


def _read(
    table: Table, stated: Mapping, options: ImportOptions, remembered: list[Mapping]
) -> Records:
    # A table keeps the roles of its own earlier form, though a later one shares a column's name.
    remembered = sorted(remembered, key=lambda earlier: not is_alike(table, earlier))
    records = read_records(table, stated, remembered, options.keep_personal)
    if (year := options.roll_year) is not None:
        if year not in ROLL_YEARS:
            raise InputError(f"{year} is no year. Write it in full, as in --roll-year 2026.")
        named = records.rows.get("roll_year", pd.Series(float("nan"), records.rows.index))
        if len(others := named[named != year].dropna()):
            raise InputError(
                f"Row {others.index[0]} names the roll year {others.iloc[0]:.0f}, not {year}. To "
                "overrule the file, add --column roll_year=."
            )
        records.rows["roll_year"] = float(year)
    return records


def _store(
    current: Import,
    table: Table,
    records: Records,
    options: ImportOptions,
    remembered: list[Mapping],
) -> tuple[Records, Stored]:
    """Also returns the records, which are read again if a role's column has been renamed."""
    jurisdiction, stated = current.jurisdiction, options.mapping
    stored = Stored(may_move=bool(stated.crs or "x" in stated.columns))
    if "geometry" in records.rows:
        far = outlines.lies_far_away(jurisdiction, records.rows, stored.may_move)
        stored.stops += [far] if far else []
    correction = corrections.find_correction(current, table, records, stated.columns)
    if correction:
        stored.notes.append(
            f"It corrects the {', '.join(correction.roles).replace('_', ' ')} of import "
            f"{correction.earlier.number}, and replaces what that stored."
        )
    if is_map(table, records.mapping.columns, stated.columns):
        if correction and correction.is_traceable:
            corrections.clear_outlines(correction)
        return records, _store_map(current, records, stored)

    keys = parcel_keys(jurisdiction)
    _give_ids(table, records, keys)
    if len(keys):
        renamed, reason = comparison.renamed_columns(jurisdiction, table, records, keys, remembered)
        stored.stops += [reason] if reason else []
        comparison.rename_attributes(jurisdiction, renamed)
        if (restated := comparison.with_renamed_facts(stated, renamed)) != stated:
            records = _read(table, restated, options, remembered)
            _give_ids(table, records, keys)
    return records, RollImport(current, table, records, keys, correction, stored).store()


def _give_ids(table: Table, records: Records, keys: pd.Series) -> None:
    rows = records.rows
    if "id" not in rows:
        rows["id"] = ids_from_content(rows, records.sales)
    elif table.numbers_shown:
        # An id that a workbook shows as 012-34 may already be stored as its number, 1234.
        stored, numbers = set(keys.index), table.numbers_shown.items()
        meant = {text: n for text, n in numbers if n in stored and text not in stored}
        rows["id"] = rows["id"].map(meant).astype("str").fillna(rows["id"])


def _store_map(current: Import, records: Records, stored: Stored) -> Stored:
    jurisdiction, rows, remarks = current.jurisdiction, records.rows, records.remarks
    remarks.reject(pd.Series("The map id is blank.", rows.index[rows["map_keys"].isna()]))
    remarks.reject(pd.Series("The row has no geometry.", rows.index[rows["geometry"].isna()]))
    rows = accepted(rows, remarks)
    if not (stored.stops or stored.may_move) and (
        reason := comparison.lies_elsewhere(jurisdiction, rows)
    ):
        stored.stops.append(reason)
    stored.outcome = outlines.store_outlines(jurisdiction, rows)
    keys = outlines.own_keys(rows)
    remarks.warn(keys[keys.duplicated()], "An earlier row has this map id. They make one outline.")
    refresh_statistics(Outline)
    outlines.join_outlines(jurisdiction)
    judge_listings(jurisdiction)
    return stored


def _keep(current: Import, mapping: Mapping, summary: Summary, actor: Actor) -> None:
    file = summary["rejected_file"]
    current.summary = summary | {"rejected_file": file and Path(file).name}
    current.mapping = msgspec.to_builtins(mapping)
    current.save()
    text = _AUDITED.format(**summary)
    if reasons := summary.get("confirmed"):
        text += f" It was confirmed after this warning: {' '.join(reasons)}"
    record(current.jurisdiction, actor, Topic.IMPORT, text)
