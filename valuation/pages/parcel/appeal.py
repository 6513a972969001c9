"""A parcel as a frozen run holds it, laid out for paper."""

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from msgspec.structs import asdict

from valuation.pages.lookups import find_parcel, page_of_run
from valuation.pages.parcel.evidence import shown_evidence
from valuation.services.explanations.evidence import gather_evidence
from valuation.services.explanations.locator_map import locator_map
from valuation.services.runs.reader import RunReader


@page_of_run()
def appeal_page(request: HttpRequest, reader: RunReader, id: str) -> HttpResponse:
    parcel = find_parcel(reader, id)
    evidence, record = gather_evidence(reader, parcel), reader.record_of(parcel.pk)
    if evidence.estimate is None:
        raise Http404
    context = {
        "run": reader.run,
        "appeal": parcel.appeals.filter(run=reader.run).first(),
        "account": parcel.account,
        **asdict(record),
        "locator_map": locator_map([(record.longitude, record.latitude), *evidence.places]),
        **shown_evidence(evidence),
    }
    return render(request, "valuation/appeal.html", context)
