"""An import's summary, and the file that lists each row it has something to say about."""

import hashlib
from pathlib import Path

import numpy as np
import pandas as pd
from django.conf import settings
from django.db.models import Count, Func, IntegerField, Q, QuerySet

from parcels.core.geometry import describe_place
from parcels.core.mapping import Columns, Mapping
from parcels.core.membership import is_among
from parcels.core.records import Records
from parcels.core.roles import attribute_name
from parcels.core.table import Table
from parcels.core.text import as_text, listing
from parcels.core.units import UNIT_NAMES
from parcels.core.writers import write_table
from parcels.models import Jurisdiction, Outline, Parcel
from parcels.services.importing.outcome import ADDED, UNCHANGED, UPDATED, Stored
from parcelsight.database.large_reads import read_large_frame
from parcelsight.summary import Summary

SHOWN_REASONS = 10


def remarks_folder(slug: str) -> Path:
    return settings.HOME / "imports" / slug


def write_remarks(slug: str, remarks: pd.DataFrame) -> Path:
    """Named by content, so that repeating an import adds no file."""
    digest = hashlib.sha256(pd.util.hash_pandas_object(remarks).to_numpy().tobytes()).hexdigest()
    path = remarks_folder(slug) / f"remarks-{digest[:12]}.csv"
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    write_table(remarks, path)
    return path


def count_rows(table: Table, records: Records, outcome: pd.Series) -> Summary:
    return {
        "read": len(table.cells) + len(table.malformed),
        "added": int((outcome == ADDED).sum()),
        "updated": int((outcome == UPDATED).sum()),
        "unchanged": int((outcome == UNCHANGED).sum()),
        "rejected": len(records.remarks.rejections),
    }


def describe_mapping(table: Table, records: Records, notes: list[str]) -> Summary:
    mapping, rows = records.mapping, records.rows
    located = "longitude" in rows and rows["longitude"].count()
    is_map = "id" not in rows
    return {
        "mapping": {role: ", ".join(names) for role, names in mapping.columns.items() if names},
        "valid_codes": ", ".join(mapping.valid_codes) or None,
        "ids": None
        if is_map or mapping.columns.get("id")
        else "Made from each row's content, as no column holds one.",
        "attributes": None
        if is_map
        else listing((n for n in table.cells if attribute_name(n) in rows), 12) or None,
        "notes": [*_gaps(mapping.columns), *_conversions(mapping), *notes],
        "personal_columns_left_out": records.personal_columns,
        "centre": describe_place(rows["longitude"].median(), rows["latitude"].median())
        if located
        else None,
    }


def _conversions(mapping: Mapping) -> list[str]:
    return [
        f"“{mapping.columns[role][0]}” is converted from {UNIT_NAMES[given]} to {UNIT_NAMES[kept]}."
        for role, (given, kept) in mapping.units.items()
        if given and kept and given != kept
    ]


def _gaps(columns: Columns) -> list[str]:
    for found, missing in (("price", "date"), ("date", "price")):
        if columns.get(found) and missing not in columns:
            return [
                f"No column is recognised as the sale's {missing}. If one is, add --column "
                f"{missing}=NAME."
            ]
    return []


def describe_stored(jurisdiction: Jurisdiction) -> Summary:
    parcels = jurisdiction.parcels.standing().aggregate(
        parcels=Count("id"),
        located=Count("longitude"),
        joined_to_map=Count("id", filter=~Q(joined_key="")),
        retired=Count("id", filter=~Q(retirement="")),
    )
    sales = jurisdiction.sales.aggregate(
        sales=Count("id"),
        valid_sales=Count("id", filter=Q(valid=True)),
        sales_to_decide_again=Count("id", filter=~Q(reopened="")),
    )
    reasons = (
        jurisdiction.sales.filter(valid=False, decision=None, reopened="")
        .values("reason")
        .annotate(sales=Count("id"))
    )
    return {
        **parcels,
        "outlines": (outlines := Outline.objects.filter(jurisdiction=jurisdiction).count()) or None,
        "without_outline": without_outline(jurisdiction).count() if outlines else None,
        **sales,
        "sales_set_aside": list(reasons.order_by("-sales", "reason")[:SHOWN_REASONS]),
    }


def report_rows(jurisdiction: Jurisdiction, by_table: dict[str, pd.DataFrame]) -> Summary:
    """Lists rejected and warned rows by reason, and writes them all to a file."""
    if not (filled := {name: lines for name, lines in by_table.items() if len(lines)}):
        return {"rejected_file": None, "rejections": [], "warnings": []}
    lines = pd.concat(filled, names=["table"]).reset_index(level=0, allow_duplicates=True)
    lines = lines.iloc[:, int(len(by_table) == 1) :].reset_index(drop=True)
    path = write_remarks(jurisdiction.slug, lines)
    if len(by_table) > 1:
        lines = lines.assign(reason=lines.iloc[:, 0] + ": " + lines["reason"])
    return {
        "rejected_file": str(path),
        "rejections": _by_reason(lines[lines["outcome"] == "rejected"]),
        "warnings": _by_reason(lines[lines["outcome"] == "warning"]),
    }


def remarked_rows(
    jurisdiction: Jurisdiction, table: Table, records: Records, stored: Stored
) -> pd.DataFrame:
    """Each row that there is something to say about, with its cells."""
    rejected = pd.Series(records.remarks.rejections, dtype="str").sort_index()
    warnings, aside = records.remarks.all_warnings(), stored.set_aside
    lines = pd.concat(
        [
            pd.DataFrame(
                {"row": rejected.index, "outcome": "rejected", "reason": rejected.to_numpy()}
            ),
            warnings.rename(columns={"problem": "reason"}).assign(outcome="warning"),
            pd.DataFrame(
                {
                    "row": aside.index,
                    "outcome": np.where(
                        aside["place"] > 0, "earlier sale set aside", "sale set aside"
                    ),
                    "reason": aside["reason"].to_numpy(),
                    "value": as_text(aside["price"]).to_numpy(),
                }
            ),
            _accounts_without_outline(jurisdiction, records),
        ],
        ignore_index=True,
    ).astype({"row": "Int64", "outcome": "str", "reason": "str", "value": "str"})
    if lines.empty:
        return lines
    if not records.personal_columns:
        raw = lines["row"].map({row: text for row, (_, text) in table.malformed.items()})
        lines["value"] = lines["value"].fillna(raw.astype("str"))
    cells = table.cells.drop(columns=records.personal_columns).reindex(lines["row"])
    cells = cells.apply(as_text).set_axis(lines.index)
    return lines.join(cells, suffixes=("", " (in the file)"))


def _accounts_without_outline(jurisdiction: Jurisdiction, records: Records) -> pd.DataFrame:
    """For a map all of them, and for a roll its own. Their ids stand in for a row."""
    ids = pd.Series(dtype="str")
    if (
        not records.mapping.lists_sales
        and Outline.objects.filter(jurisdiction=jurisdiction).exists()
    ):
        ids = read_large_frame(without_outline(jurisdiction), "account")["account"].sort_values()
        ids = ids[is_among(ids, records.rows["id"])] if "id" in records.rows else ids
    reason = "The map has no outline for this account."
    return ids.to_frame("value").assign(outcome="no outline", reason=reason)


def without_outline(jurisdiction: Jurisdiction) -> QuerySet[Parcel]:
    dimension = Func("geometry", function="ST_Dimension", output_field=IntegerField())
    unjoined = jurisdiction.parcels.active().filter(joined_key="").alias(dimension=dimension)
    return unjoined.filter(Q(geometry=None) | Q(dimension__lt=2))


def _by_reason(lines: pd.DataFrame) -> list[Summary]:
    rows = lines.groupby("reason", sort=False)["row"]
    commonest = rows.size().sort_values(ascending=False, kind="stable").head(SHOWN_REASONS)
    return [
        {"reason": reason, "count": int(count), "rows": listing(rows.get_group(reason), 5)}
        for reason, count in commonest.items()
    ]
