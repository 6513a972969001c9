"""Finds parcels by id or address."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from parcels.services.search import Stretch, first_keys, named_by
from parcelsight.paging import PAGE_SIZE, key_before, page_of
from valuation.pages.lookups import page_of_run
from valuation.services.runs.reader import RunReader

_SHOWN = ("account", "address", "retirement", "property_class", "condition", "price", "discount")


@page_of_run()
def parcel_search(request: HttpRequest, reader: RunReader) -> HttpResponse:
    jurisdiction, text = reader.jurisdiction, request.GET.get("q", "").strip()
    standing = jurisdiction.parcels.standing()
    if standing.filter(account=text).exists():
        return redirect("parcel_page", jurisdiction.slug, text)
    before = key_before(request, "account")
    stretch = Stretch(PAGE_SIZE + 1, before[0] if before else None)
    keys = first_keys(jurisdiction, standing.filter(named_by(text)), stretch)
    parcels = reader.parcels().filter(pk__in=keys)
    rows = page_of(request, parcels.values(*_SHOWN), "account")
    return render(request, "valuation/search.html", {"rows": rows, "text": text})
