"""A parcel as a frozen run holds it, laid out for paper."""

from datetime import date

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render

from parcels.models import Jurisdiction
from parcels.pages import page
from parcelsight.summary import Summary
from valuation.pages.evidence import shown_evidence
from valuation.pages.lookups import find_parcel, find_run
from valuation.services.evidence import gather_evidence
from valuation.services.frozen_records import record_at_freeze, record_today
from valuation.services.sketching import sketch


@page()
def appeal_page(
    request: HttpRequest, jurisdiction: Jurisdiction, run: int, id: str
) -> HttpResponse:
    shown, parcel = find_run(request, jurisdiction, run), find_parcel(jurisdiction, id)
    kept = record_at_freeze(shown, parcel.pk)
    evidence = gather_evidence(parcel, shown, at_freeze=kept is not None)
    if evidence.estimate is None:
        raise Http404
    record = kept or record_today(parcel.pk)
    context = {
        "run": shown,
        "account": parcel.account,
        "address": record["address"],
        "is_kept": kept is not None,
        "pictures": _dated(record["pictures"], "taken"),
        "sales": _dated(record["sales"], "date"),
        "sketch": sketch(record, evidence.comparables),
        **shown_evidence(evidence),
    }
    return render(request, "valuation/appeal.html", context)


def _dated(rows: list[Summary] | None, name: str) -> list[Summary]:
    return [row | {name: row[name] and date.fromisoformat(row[name])} for row in rows or []]
