"""Finds parcels by id or address."""

from functools import partial

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from parcels.services.search import Search, Stretch, first_keys
from parcelsight.paging import PAGE_SIZE, key_before, page_of
from valuation.pages.lookups import page_of_run
from valuation.services.runs.reader import RunReader

LONGEST_TEXT = 200
_SHOWN = ("account", "address", "retirement", "property_class", "condition", "price", "discount")


@page_of_run(latest=True)
def parcel_search(request: HttpRequest, reader: RunReader) -> HttpResponse:
    jurisdiction, text = reader.jurisdiction, request.GET.get("q", "").strip()[:LONGEST_TEXT]
    search, standing = Search.of(jurisdiction, text), jurisdiction.parcels.standing()
    in_run = reader.run if reader.is_analyst else None
    if len(search.exact) == 1:
        url = reverse(
            "parcel_page", args=[jurisdiction.slug, standing.get(pk=search.exact[0]).account]
        )
        return redirect(f"{url}?run={in_run.pk}" if in_run else url)
    before = key_before(request, "place")
    stretch = Stretch(PAGE_SIZE + 1, before[0] if before else None)
    keys = search.keys(standing.filter(search.test), stretch, partial(first_keys, jurisdiction))
    parcels = reader.parcels().filter(pk__in=keys)
    rows = page_of(request, parcels.values(*_SHOWN, place=search.place()), "place")
    return render(request, "valuation/search.html", {"rows": rows, "text": text, "in_run": in_run})
