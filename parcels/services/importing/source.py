"""The import itself: read, compare, store, report."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path

import msgspec
import pandas as pd
from django.db import transaction

from parcels.core.accounts import accepted, ids_from_content
from parcels.core.bundle import Part, plan_import
from parcels.core.mapping import Columns, Mapping, is_alike
from parcels.core.recognition.columns import is_map
from parcels.core.records import Records, read_records
from parcels.core.scale import parse_scale
from parcels.core.sources import source_name
from parcels.core.sources.several import read_tables
from parcels.core.table import ReadOptions, Table
from parcels.core.text import listing
from parcels.models import Import, Jurisdiction, Outline, Topic
from parcels.services.audit import Actor, record
from parcels.services.frames import parcel_keys, remembered_mappings
from parcels.services.grades import settle_scale
from parcels.services.importing import (
    comparison,
    corrections,
    gaps,
    history,
    joining,
    outlines,
    report,
)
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


@dataclass
class _Table:
    """One table of a source on its way to being stored."""

    part: Part
    stated: Mapping
    records: Records
    # For a map, the expression in stored attributes by which the accounts name its outlines.
    accounts_key: str | None
    stored: Stored = field(default_factory=Stored)

    @property
    def is_map(self) -> bool:
        return is_map(self.part.table, self.records.mapping.columns, self.stated.columns)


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
        tables, left_out = _read_tables(source, slug, options)

    with holding_roll(slug), writing(slug), stage("Storing"):
        jurisdiction, remembered = ensure_jurisdiction(slug=slug), remembered_mappings(slug)
        current = history.begin_import(jurisdiction, Import.Kind.DATA, name, actor)
        # The first table of accounts speaks for the import.
        main = next((each for each in tables if not each.is_map), tables[0])
        current.table_hash = corrections.table_hash(main.part.table)
        with history.recording(current), reopening_changed_sales(jurisdiction, actor):
            for each in tables:
                _store(current, each, options, remembered)
            jurisdiction.refresh_from_db()
            condition = settle_scale(jurisdiction=jurisdiction, stated=scale)
        stops = list(dict.fromkeys(reason for each in tables for reason in each.stored.stops))
        if stops and not (options.confirm or options.dry_run):
            raise StoppedError(name, stops)
        remarks = report.report_rows(
            jurisdiction,
            {
                each.part.name: report.remarked_rows(
                    jurisdiction, each.part.table, each.records, each.stored
                )
                for each in tables
            },
        )
        if main.stored.outcome.empty:
            row, reason = min(main.records.remarks.rejections.items())
            raise InputError(
                f"Every row was rejected. Row {row}: {reason} See {remarks['rejected_file']}"
            )
        mapping = main.records.mapping
        others = [each.records.mapping for each in reversed(tables) if each is not main]
        is_changed = history.has_changes(current) or any(
            each not in remembered for each in (mapping, *others)
        )
        stored = report.describe_stored(jurisdiction)
        join = gaps.describe_join(jurisdiction, stored)
        counts = [report.count_rows(t.part.table, t.records, t.stored.outcome) for t in tables]
        notes = [note for each in tables for note in each.stored.notes]
        summary = {
            "missing": gaps.find_gaps(jurisdiction, [mapping, *others, *remembered], stored, join),
            "jurisdiction": slug,
            "source": name,
            "dry_run": options.dry_run,
            "import": current.number if is_changed else None,
            "confirmed" if options.confirm else "stopped": stops,
            **{key: sum(count[key] for count in counts) for key in counts[0]},
            "tables": list(map(_describe_table, tables, counts)) if len(tables) > 1 else None,
            "tables_left_out": [{"table": key, "reason": why} for key, why in left_out.items()],
            **report.describe_mapping(main.part.table, main.records, notes),
            "join": join,
            "changes": main.stored.changes,
            "condition": condition,
            **remarks,
            "stored": stored,
        }
        if is_changed:
            _keep(current, replace(mapping, others=others), summary, actor)
        else:
            current.delete()
        if scale:
            text = f"Stated the condition scale {jurisdiction.condition_scale}."
            record(jurisdiction, actor, Topic.MODEL_SETTINGS, text)
        if is_changed:
            jurisdiction.revise()
        transaction.set_rollback(options.dry_run)
    return summary


def _read_tables(
    source: str, slug: str, options: ImportOptions
) -> tuple[list[_Table], dict[str, str]]:
    """The tables to store, in order, and why any other is left out."""
    found, unread = read_tables(source, options.read)
    if options.on_header:
        options.on_header(list(dict.fromkeys(n for table in found.values() for n in table.cells)))
    remembered = remembered_mappings(slug)
    parts, left_out = plan_import(found, options.mapping.columns, remembered, source_name(source))
    jurisdiction, tables = Jurisdiction.objects.filter(slug=slug).first(), []
    for part in parts:
        joined = joining.Joined()
        if len(parts) == 1:
            joined = joining.join_to_stored(jurisdiction, part, remembered)
        stated = replace(options.mapping, columns=joined.columns | part.stated)
        try:
            records = _read(part.table, stated, options, remembered)
        except InputError as error:
            raise InputError(f"{part.name}: {error}") if len(parts) > 1 else error from None
        if not any(records.mapping.columns.values()) and part.table.shapes is None:
            raise InputError(
                f"No column of {part.name} is recognised. Name them with --column ROLE=NAME, "
                "as in --column id=PIN --column price=AMOUNT."
            )
        tables.append(_Table(part, stated, records, joined.by_attributes))
        # A later table's areas are stored in an earlier one's unit.
        remembered = [*remembered, Mapping(_areas(records.mapping), units=records.mapping.units)]
    return tables, left_out | unread


def _areas(mapping: Mapping) -> Columns:
    return {role: mapping.columns[role] for role in mapping.units}


def _describe_table(table: _Table, counts: Summary) -> Summary:
    columns = table.records.mapping.columns
    key = "map_id" if table.is_map else "id"
    return {
        "table": table.part.name,
        "key": "".join(columns.get(key, [])),
        "gives": "outlines"
        if table.is_map
        else listing(r for r in columns if columns[r] and r != key),
        "read": counts["read"],
        "rejected": counts["rejected"],
        "parcels_omitted": table.stored.omitted,
    }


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
    current: Import, each: _Table, options: ImportOptions, remembered: list[Mapping]
) -> None:
    """The records are read again if a role's column has been renamed."""
    jurisdiction, stated = current.jurisdiction, each.stated
    table, records, stored = each.part.table, each.records, each.stored
    stored.may_move = bool(stated.crs or "x" in stated.columns)
    if "geometry" in records.rows:
        far = outlines.lies_far_away(jurisdiction, records.rows, stored.may_move)
        stored.stops += [far] if far else []
    correction = corrections.find_correction(current, table, records, stated.columns)
    if correction:
        stored.notes.append(
            f"It corrects the {', '.join(correction.roles).replace('_', ' ')} of import "
            f"{correction.earlier.number}, and replaces what that stored."
        )
    if each.is_map:
        if correction and correction.is_traceable:
            corrections.clear_outlines(correction)
        if each.accounts_key:
            joining.give_map_keys(jurisdiction, each.accounts_key)
            stored.notes.append(f"The stored accounts name its outlines by “{each.accounts_key}”.")
        _store_map(current, records, stored)
        return

    keys = parcel_keys(jurisdiction)
    # A corrected id is meant to replace the stored ones.
    follows_stored = not (correction and "id" in correction.roles)
    _give_ids(table, records, keys)
    if follows_stored and (note := joining.as_stored_ids(jurisdiction, records, keys)):
        stored.notes.append(note)
    if len(keys):
        renamed, reason = comparison.renamed_columns(jurisdiction, table, records, keys, remembered)
        stored.stops += [reason] if reason else []
        comparison.rename_attributes(jurisdiction, renamed)
        if (restated := comparison.with_renamed_facts(stated, renamed)) != stated:
            ids = records.rows["id"] if records.mapping.columns.get("id") else None
            records = each.records = _read(table, restated, options, remembered)
            records.rows["id"] = (
                ids_from_content(records.rows, records.sales) if ids is None else ids
            )
    RollImport(current, table, records, keys, correction, stored, each.part.is_detail).store()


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
