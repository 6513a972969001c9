"""Lays out a parcel's evidence for its page and for its appeal page."""

from typing import Any

from parcelsight.summary import Summary, readable
from valuation.core.explanations.results import Drivers, Value
from valuation.core.fields import MIN_REMAINING
from valuation.services.explanations.evidence import Evidence
from valuation.services.runs.figures import Figures

CHARTED_DRIVERS = 8
FIRST_INPUTS = ("condition", "living_area", "year_built", "lot_area")


def shown_evidence(evidence: Evidence) -> dict[str, Any]:
    rank = {name: place for place, name in enumerate(FIRST_INPUTS)}
    inputs: list[Summary] = [
        {**fact, "text": written(fact["value"], fact["name"]), "entry": _entry(fact["value"])}
        for fact in sorted(evidence.inputs, key=lambda fact: rank.get(fact["name"], len(rank)))
    ]
    return {
        "figures": evidence.figures,
        "override": evidence.override,
        "estimate": evidence.estimate,
        "comparables": evidence.comparables,
        "parts": _parts(evidence.figures),
        "inputs": inputs,
        "first_inputs": [fact for fact in inputs if fact["name"] in rank],
        "other_inputs": [fact for fact in inputs if fact["name"] not in rank],
        "drivers": evidence.drivers and _chart(evidence.drivers),
    }


def written(value: Value, name: str) -> str:
    return readable(value, name.lower()).removesuffix(".0")


def _entry(value: Value) -> str:
    return "" if value is None else f"{value:.10g}" if isinstance(value, float) else str(value)


def _parts(figures: Figures) -> Summary | None:
    """The price as land, plus the building as new, less the discount."""
    if figures["land_price"] is None:
        return None
    building, discount = figures["building_price"], figures["discount"] or 0
    as_new = round(building / max(1 - discount, MIN_REMAINING))
    return {"land": figures["land_price"], "as_new": as_new, "discount": as_new - building}


def _chart(explained: Drivers) -> Summary:
    """Bars to either side of a zero line, in per cent of the chart's width."""
    drivers = explained["drivers"]
    rows: list[Summary] = [
        {
            "name": each["name"],
            "value": written(each["value"], each["name"]),
            "typical": written(each["typical"], each["name"]),
            "amount": each["amount"],
        }
        for each in drivers[:CHARTED_DRIVERS]
    ]
    if rest := drivers[CHARTED_DRIVERS:]:
        rows.append({"name": "everything else", "amount": sum(each["amount"] for each in rest)})
    amounts = [0, *(row["amount"] for row in rows)]
    low, span = min(amounts), max(amounts) - min(amounts) or 1
    for row in rows:
        row["x"] = f"{100 * (min(row['amount'], 0) - low) / span:.1f}%"
        row["width"] = f"{100 * abs(row['amount']) / span:.1f}%"
    return {
        "start": explained["start"],
        "typical": explained["typical_price"],
        "rows": rows,
        "zero": f"{-100 * low / span:.1f}%",
    }
