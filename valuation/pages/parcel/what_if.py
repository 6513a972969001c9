"""The answer to the parcel page's what-if form."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from parcelsight.errors import ParcelsightError
from valuation.pages.lookups import find_parcel, page_of_run
from valuation.services.review.doubts import check_year_built
from valuation.services.runs.reader import RunReader


@page_of_run()
def what_if_answer(request: HttpRequest, reader: RunReader, id: str) -> HttpResponse:
    from valuation.services.explanations.what_if import what_if

    parcel, context = find_parcel(reader, id), dict[str, Any]()
    changes = {name: value for name, value in request.GET.items() if name != "run"}
    try:
        check_year_built(reader.required_run, changes)
        context["answer"] = what_if(run=reader.required_run, parcel=parcel, changes=changes)
    except ParcelsightError as error:
        context["problem"] = error
    return render(request, "valuation/parcel/what_if_answer.html", context)
