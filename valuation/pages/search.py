"""Finds parcels by id or address."""

from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from parcels.models import Jurisdiction
from parcels.pages import page
from parcelsight.paging import page_of
from valuation.services.figures import parcels_with_figures, with_details
from valuation.services.runs import current_run

# The index of addresses holds pieces of three characters.
SHORTEST_ADDRESS = 3
_SHOWN = ("account", "address", "retirement", "property_class", "condition", "price", "discount")


@page()
def parcel_search(request: HttpRequest, jurisdiction: Jurisdiction) -> HttpResponse:
    text = request.GET.get("q", "").strip()
    if jurisdiction.parcels.filter(account=text).exists():
        return redirect("parcel_page", jurisdiction.slug, text)
    parcels = with_details(parcels_with_figures(jurisdiction, current_run(jurisdiction)))
    if len(text) >= SHORTEST_ADDRESS:
        parcels = parcels.filter(Q(account__istartswith=text) | Q(address__icontains=text))
    elif text:
        parcels = parcels.filter(account__istartswith=text)
    rows = page_of(request, parcels.values(*_SHOWN), "account")
    return render(request, "valuation/search.html", {"rows": rows, "text": text})
