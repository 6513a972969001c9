"""The map page."""

from typing import Any

from django.contrib import admin
from django.contrib.admin.views.decorators import staff_member_required
from django.db.models import Max, Min
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse

from parcels.models import Jurisdiction
from parcels.services.access import permitted_jurisdictions
from valuation.services.runs import current_run


@staff_member_required
def map_page(request: HttpRequest, slug: str) -> HttpResponse:
    jurisdictions = permitted_jurisdictions(request.user)
    jurisdiction = get_object_or_404(jurisdictions, slug=slug)
    run = current_run(jurisdiction)
    facts = run.map_facts if run else _facts_without_run(jurisdiction)
    context = {
        **admin.site.each_context(request),
        "title": f"Map of {jurisdiction}",
        "jurisdiction": jurisdiction,
        "jurisdictions": jurisdictions,
        "run": run,
        "unlocated": run.parcel_count - facts["located"] if run else 0,
        "setup": {
            **facts,
            "api": reverse("parcels", args=[slug]).removesuffix("parcels/"),
            "detailZoom": run.detail_zoom if run else 0,
            "currency": jurisdiction.currency_symbol,
        },
    }
    return render(request, "valuation/map.html", context)


def _facts_without_run(jurisdiction: Jurisdiction) -> dict[str, Any]:
    edges = jurisdiction.parcels.aggregate(
        west=Min("longitude"), south=Min("latitude"), east=Max("longitude"), north=Max("latitude")
    )
    return {
        "bounds": None if edges["west"] is None else list(edges.values()),
        "breaks": {"price": [], "discount": []},
    }
