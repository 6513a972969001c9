"""Two runs side by side."""

from itertools import pairwise

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from parcels.models import Jurisdiction
from parcels.pages import page
from parcelsight.summary import Summary
from parcelsight.templatetags.amounts import percent_change
from valuation.core.comparison import BAND_EDGES
from valuation.pages.gauges import gauges
from valuation.pages.lookups import find_run, runs_for
from valuation.services.comparing import compare_runs

LISTED_CLASSES = 15


@page()
def compare(request: HttpRequest, jurisdiction: Jurisdiction) -> HttpResponse:
    keys = [request.GET.get(side) for side in ("before", "after")]
    if not all(keys):
        return redirect("runs", jurisdiction.slug)
    before, after = (find_run(request, jurisdiction, key or "") for key in keys)
    changes = compare_runs(before, after)
    parcels = jurisdiction.parcels.only("account", "address", "jurisdiction").in_bulk(
        [row["parcel_id"] for row in changes["largest"]]
    )
    studies = [gauges(run, jurisdiction.ratio_ranges).get("rows") for run in (before, after)]
    context = {
        "before": before,
        "after": after,
        "runs": runs_for(request, jurisdiction).order_by("-pk"),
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
