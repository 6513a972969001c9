"""The answer to the parcel page's what-if form."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from parcels.models import Jurisdiction
from parcels.pages import page
from parcelsight.errors import ParcelsightError
from valuation.pages.lookups import asked_run, find_parcel
from valuation.services.runs import require_run


@page()
def what_if_answer(request: HttpRequest, jurisdiction: Jurisdiction, id: str) -> HttpResponse:
    from valuation.services.what_if import what_if

    parcel, context = find_parcel(jurisdiction, id), dict[str, Any]()
    changes = {name: value for name, value in request.GET.items() if name != "run"}
    try:
        run = asked_run(request, jurisdiction) or require_run(jurisdiction)
        context["answer"] = what_if(run=run, parcel=parcel, changes=changes)
    except ParcelsightError as error:
        context["problem"] = error
    return render(request, "valuation/parcel/what_if_answer.html", context)
