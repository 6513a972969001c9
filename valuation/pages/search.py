"""Finds parcels by id or address."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from parcels.models import Jurisdiction
from parcels.pages import page
from parcels.services.search import Stretch, first_keys, named_by
from parcelsight.paging import PAGE_SIZE, key_before, page_of
from valuation.services.figures import detailed_figures
from valuation.services.runs import current_run

_SHOWN = ("account", "address", "retirement", "property_class", "condition", "price", "discount")


@page()
def parcel_search(request: HttpRequest, jurisdiction: Jurisdiction) -> HttpResponse:
    text = request.GET.get("q", "").strip()
    if jurisdiction.parcels.filter(account=text).exists():
        return redirect("parcel_page", jurisdiction.slug, text)
    before = key_before(request, "account")
    stretch = Stretch(PAGE_SIZE + 1, before[0] if before else None)
    keys = first_keys(jurisdiction, jurisdiction.parcels.filter(named_by(text)), stretch)
    parcels = detailed_figures(jurisdiction, current_run(jurisdiction)).filter(pk__in=keys)
    rows = page_of(request, parcels.values(*_SHOWN), "account")
    return render(request, "valuation/search.html", {"rows": rows, "text": text})
