"""Tells each owner of the old and the new value, and of the main reasons for it."""

import json
import tempfile
from collections.abc import Iterator
from functools import partial
from math import ceil
from pathlib import Path

from parcels.models import Condition
from parcelsight.errors import InputError
from parcelsight.progress import track
from parcelsight.summary import Summary
from parcelsight.templatetags.amounts import money, percent, percent_change
from valuation.core.fields import METHOD_FIELDS, ROLL_PARTS, STEPS
from valuation.core.notices import Notice, write_notices
from valuation.models import RollPolicy
from valuation.services.runs.export import read_figures
from valuation.services.runs.figures import DETAIL_FIELDS, SHOWN_FIELDS, Figures
from valuation.services.runs.reader import RunReader
from valuation.services.runs.roll_summary import roll_summary

# A PDF is held in memory until it is whole.
NOTICES_PER_FILE = 50_000
_METHODS = {
    "market": "It was valued from sales of like properties, by its place, size, age and condition.",
    "cost": "It was valued as its land, plus the cost of its building, less age and wear.",
    "trend": "Its value on the roll was moved as the prices of such properties have moved.",
}
_NO_APPEAL_TEXT = "Ask the assessor’s office how and by when to appeal."
_TOLD_STEPS = ("unfinished", "share", "factor")


def export_notices(*, reader: RunReader, path: Path, part: int | None = None) -> Summary:
    """A page for each parcel with a price. A large office's come in parts, in the order of ids."""
    if path.suffix.lower() != ".pdf" or not path.parent.is_dir():
        raise InputError(f"Cannot write {path}: name a .pdf file in a folder that exists.")
    run, jurisdiction = reader.required_run, reader.jurisdiction
    priced = reader.parcels().filter(in_run=True, price__isnull=False).order_by("account")
    parts = ceil(priced.count() / NOTICES_PER_FILE)
    if not 1 <= (part or 1) <= parts or (parts > 1 and part is None):
        raise InputError(
            f"{run} has {parts} parts of {NOTICES_PER_FILE:,} notices. Write each with "
            f"export_notices --part NUMBER."
            if parts
            else f"{run} has no prices."
        )
    start = ((part or 1) - 1) * NOTICES_PER_FILE
    own = priced.filter(pk__in=priced.values("pk")[start : start + NOTICES_PER_FILE])
    fields = ("run_address", *SHOWN_FIELDS, *DETAIL_FIELDS, *METHOD_FIELDS, *ROLL_PARTS)
    frame = read_figures(reader, own, *fields, "steps")
    rows = frame.astype(object).where(frame.notna(), None).to_dict("records")
    moves = {line["name"]: line["market_change"] for line in roll_summary(reader)["by_class"]}
    is_comparable = reader.assessing()["level"] == 1 and not reader.assessing()["class_levels"]
    notices = (
        _notice(row, jurisdiction.currency_symbol, moves if is_comparable else {}) for row in rows
    )
    heading = f"Notice of value as of {run.valuation_date:%-d %B %Y}"
    heading += "" if run.published or run.frozen else ". Draft: these values are not final."
    appeal_text = RollPolicy.of(jurisdiction).appeal_text
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".") as folder:
        draft, pages = Path(folder, path.name), track(notices, "Writing notices", len(rows))
        write_notices(draft, pages, jurisdiction.name, heading, appeal_text or _NO_APPEAL_TEXT)
        draft.replace(path)
    return {
        "jurisdiction": jurisdiction.slug,
        "file": str(path),
        "run": run.pk,
        "status": run.status,
        "rows": len(rows),
        "parts": parts,
        "total_price": int(frame["price"].sum()),
        "total_assessed": int(frame["assessed_value"].sum()),
        "note": None if appeal_text else "Settings has no text on how to appeal yet.",
    }


def _notice(row: Figures, symbol: str, moves: dict[str, float | None]) -> Notice:
    amount = partial(money, symbol=symbol)
    values = [
        (label, amount(row[old]), amount(row[new]))
        for label, old, new in (
            ("Land", "roll_land_value", "assessed_land"),
            ("Building", "roll_building_value", "assessed_building"),
            ("Assessed value", "roll_value", "assessed_value"),
        )
    ]
    about = [f"Parcel {row['id']}"] * bool(row["address"])
    about += [
        f"{label} {row[name]}"
        for name, label in (("property_class", "Class"), ("neighborhood", "Neighborhood"))
        if row[name]
    ]
    reasons = list(_reasons(row, symbol, moves.get(row["property_class"] or "No class")))
    return Notice(row["address"] or f"Parcel {row['id']}", " · ".join(about), values, reasons)


def _reasons(row: Figures, symbol: str, class_move: float | None) -> Iterator[str]:
    amount = partial(money, symbol=symbol)
    yield f"Its market value is {amount(row['price'])}."
    if row["roll_value"] and class_move is not None:
        own = percent_change(row["assessed_value"] / row["roll_value"] - 1)
        yield f"Its value has changed by {own}, and its class’s by {percent_change(class_move)}."
    if row["price_source"] == "override":
        yield f"The office set the value: {row['override_reason']}"
        return
    yield _METHODS[row["price_method"]]
    facts = {"living area": row["living_area"], "lot area": row["lot_area"]}
    known = [f"{name} {size:,.{0 if size >= 100 else 2}f}" for name, size in facts.items() if size]
    known += [f"built in {row['year_built']:.0f}"] if row["year_built"] else []
    known += [f"condition {Condition(row['condition']).label}"] if row["condition"] else []
    if known:
        yield f"The record shows: {'; '.join(known)}."
    if row["discount"] and row["building_price"]:
        yield f"The building has lost {percent(row['discount'])} of its value to age and wear."
    steps = json.loads(row["steps"] or "{}")
    for name in (name for name in _TOLD_STEPS if name in steps):
        yield f"{STEPS[name].capitalize()}: {'+' * (steps[name] > 0)}{amount(steps[name])}."
