"""Two runs side by side."""

from itertools import pairwise

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from parcelsight.summary import Summary
from parcelsight.templatetags.amounts import percent_change
from valuation.core.runs.comparison import BAND_EDGES
from valuation.pages.lookups import asked_number, page_of_run
from valuation.pages.runs.gauges import gauges
from valuation.services.runs.comparison import compare_runs
from valuation.services.runs.reader import RunReader

LISTED_CLASSES = 15
_SIDES = ("before", "after")


@page_of_run()
def compare(request: HttpRequest, reader: RunReader) -> HttpResponse:
    jurisdiction, numbers = reader.jurisdiction, [asked_number(request, side) for side in _SIDES]
    if None in numbers:
        return redirect("runs", jurisdiction.slug)
    readers = list(map(reader.at, numbers))
    changes, (before, after) = compare_runs(*readers), (each.run for each in readers)
    parcels = jurisdiction.parcels.only("account", "address", "jurisdiction").in_bulk(
        [row["parcel_id"] for row in changes["largest"]]
    )
    studies = [gauges(run, jurisdiction.ratio_ranges).get("rows") for run in (before, after)]
    context = {
        "before": before,
        "after": after,
        "runs": reader.runs().order_by("-pk"),
        "total": changes["total"],
        "whole": changes["whole"],
        "classes": changes["classes"][:LISTED_CLASSES],
        "class_count": len(changes["classes"]),
        "bands": _bands(changes["bands"]),
        "largest": [row | {"parcel": parcels[row["parcel_id"]]} for row in changes["largest"]],
        "ratios": list(zip(*studies, strict=True)) if all(studies) else [],
    }
    return render(request, "valuation/runs/compare.html", context)


def _bands(counts: list[int]) -> list[Summary]:
    edges = [percent_change(edge) for edge in BAND_EDGES]
    labels = [f"Below {edges[0]}", *map(" to ".join, pairwise(edges)), f"{edges[-1]} or more"]
    middle = len(counts) // 2
    return [
        {
            "label": label,
            "count": count,
            "width": f"{100 * count / (max(counts) or 1):.1f}%",
            "kind": "loss" if place < middle else "gain" if place > middle else "level",
        }
        for place, (label, count) in enumerate(zip(labels, counts, strict=True))
    ]
