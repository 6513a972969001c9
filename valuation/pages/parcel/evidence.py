"""Lays out a parcel's evidence for its page and for its appeal page."""

from collections import Counter
from datetime import date
from typing import Any

from django.utils.formats import date_format

from parcelsight.summary import Summary
from valuation.core.explanations.results import (
    GRID_LINES,
    Comparable,
    Drivers,
    Value,
    indicated_value,
)
from valuation.core.fields import MIN_REMAINING
from valuation.pages.values import written
from valuation.services.explanations.evidence import Evidence
from valuation.services.runs.figures import Figures

CHARTED_DRIVERS = 8
FIRST_INPUTS = ("condition", "living_area", "year_built", "lot_area")
FIRST_FORMAT_WITH_GRID = 3
# A line shows the values of at most so many of the inputs behind it.
NAMED_DIFFERENCES = 3


def shown_evidence(evidence: Evidence) -> dict[str, Any]:
    rank = {name: place for place, name in enumerate(FIRST_INPUTS)}
    inputs: list[Summary] = [
        {
            **fact,
            "text": written(fact["value"], fact["name"], fact["unit"]),
            "entry": _entry(fact["value"]),
        }
        for fact in sorted(evidence.inputs, key=lambda fact: rank.get(fact["name"], len(rank)))
    ]
    return {
        "figures": evidence.figures,
        "override": evidence.override,
        "estimate": evidence.estimate,
        "comparables": [
            {**sale, **{f"{name}_share": share for name, share in _shares(sale).items()}}
            for sale in evidence.comparables
        ],
        "grid": _grid(evidence),
        "has_choices": bool(evidence.choices),
        "dropped": [each.sold.account for each in evidence.choices if not each.is_added],
        "parts": _parts(evidence.figures),
        "inputs": inputs,
        "first_inputs": [fact for fact in inputs if fact["name"] in rank],
        "other_inputs": [fact for fact in inputs if fact["name"] not in rank],
        "drivers": evidence.drivers and _chart(evidence.drivers),
    }


def _shares(sale: Comparable) -> dict[str, float]:
    amounts = {"net": sale["net_adjustment"], "gross": sale["gross_adjustment"]}
    return {name: amount / max(sale["sale_price"], 1) for name, amount in amounts.items()}


def _grid(evidence: Evidence) -> Summary | None:
    """None for a model of release 0.3.0, which adjusts for all differences at once."""
    sales, run = evidence.comparables, evidence.estimate and evidence.estimate.run
    if (
        not (sales and run and run.price_model)
        or run.price_model.format_version < FIRST_FORMAT_WITH_GRID
    ):
        return None
    lines = [_line(line, sales, run.valuation_date) for line in sales[0]["adjustments"]]
    return {"lines": lines, "indicated_value": indicated_value(sales)}


def _line(line: str, sales: list[Comparable], valued: date) -> Summary:
    """A line's amounts, under a row for each input that differs most often among the sales."""
    differing = [
        {each["name"]: each for each in sale["differences"].get(line, [])} for sale in sales
    ]
    names = [name for name, _ in Counter(name for each in differing for name in each).most_common()]
    facts = []
    if line == "time":
        days = [
            date_format(sale["sale_date"]) if sale["sale_date"] else "Undated" for sale in sales
        ]
        facts.append({"label": "date", "own": date_format(valued), "cells": days})
    if line == "location" and any(sale["distance_metres"] is not None for sale in sales):
        metres = [written(sale["distance_metres"], "distance", "m") or "–" for sale in sales]
        facts.append({"label": "distance", "own": "", "cells": metres})
    for name in names[:NAMED_DIFFERENCES]:
        first = next(each[name] for each in differing if name in each)
        values = [
            first["own"],
            *(each[name]["value"] if name in each else first["own"] for each in differing),
        ]
        own, *cells = (written(value, name, first["unit"]) or "–" for value in values)
        facts.append(
            {"label": "neighborhood" if name == "location" else name, "own": own, "cells": cells}
        )
    return {
        "label": GRID_LINES[line],
        "facts": facts,
        "others": ", ".join(names[NAMED_DIFFERENCES:]),
        "amounts": [sale["adjustments"][line] for sale in sales],
    }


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
            "value": written(each["value"], each["name"], each.get("unit", "")),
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
