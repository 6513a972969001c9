"""Field checks on a phone: the round to walk, the parcels nearby, and one finding at a time."""

from datetime import date
from typing import Any

from django import forms
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render

from parcels.models import Condition, Parcel, Role
from parcels.pages.actions import LONGEST_REASON, cleaned
from parcels.pages.guard import user_of
from parcels.pages.versions import ChangedMeanwhileError, versions_field
from parcelsight.errors import ParcelsightError
from parcelsight.paging import page_of
from valuation.api.filters import PointField
from valuation.models import Review, Run
from valuation.pages.lookups import find_parcel, page_of_run
from valuation.pages.review.field_checks import LISTED
from valuation.pages.review.overrides import approval_note
from valuation.pages.review.states import parcel_states, parcels_unchanged
from valuation.services.review.field_checks import WALKING_ORDER, open_checks, visits, visits_near
from valuation.services.review.queue import record_findings
from valuation.services.runs.figures import ParcelsWithFigures
from valuation.services.runs.reader import RunReader


class FindingForm(forms.Form):
    condition = forms.ChoiceField(required=False, choices=Condition.choices)
    note = forms.CharField(required=False, max_length=LONGEST_REASON)
    file = forms.FileField(required=False)
    # That of the visit, which may be days before the phone has a signal.
    day = forms.DateField()


def round_of(request: HttpRequest, run: Run, whose: str) -> tuple[ParcelsWithFigures, bool]:
    """The user's open checks, or everyone's if that is asked for or none is theirs."""
    own = open_checks(run, user_of(request))
    is_own = whose != "all" and own.exists()
    return own if is_own else open_checks(run), is_own


@page_of_run(Role.ANALYST, latest=True)
def field_work(request: HttpRequest, reader: RunReader) -> HttpResponse:
    if (run := reader.run) is None:
        return render(request, "valuation/review/base.html")
    if point := request.GET.get("point"):
        try:
            near = list(visits_near(run, *PointField().clean(point)))
        except (forms.ValidationError, TypeError) as error:
            raise Http404 from error
        return render(request, "valuation/review/visits.html", _cards(run, near))
    checks, is_own = round_of(request, run, request.GET.get("checks", ""))
    rows = page_of(request, checks, *WALKING_ORDER, size=LISTED)
    context = {"rows": rows, "is_own": is_own, "is_round": True, **_cards(run, rows.items)}
    return render(request, "valuation/review/field_work.html", context)


@page_of_run(Role.ANALYST, latest=True)
def finding(request: HttpRequest, reader: RunReader, id: str) -> HttpResponse:
    """The form as a part of a page, and the answer to it for the phone's outbox."""
    parcel = find_parcel(reader, id)
    if (run := reader.run) is None:
        raise Http404
    if request.method != "POST":
        context = _cards(run, list(visits(run).filter(pk=parcel.pk))) | {"is_bare": True}
        return render(request, "valuation/review/visits.html", context)
    try:
        return JsonResponse({"said": _record(request, run, parcel)})
    except ParcelsightError as error:
        is_conflict = isinstance(error, ChangedMeanwhileError)
        return JsonResponse({"refused": str(error), "is_conflict": is_conflict})


def _cards(run: Run, rows: list[dict[str, Any]]) -> dict[str, Any]:
    states = parcel_states(run.jurisdiction, [row["id"] for row in rows])
    for row in rows:
        row["versions"] = versions_field({(key := str(row["id"])): states[key]})
    return {"run": run, "visits": rows, "conditions": Condition}


def _record(request: HttpRequest, run: Run, parcel: Parcel) -> str:
    from imagery.services.uploads import add_photo

    given, user = cleaned(FindingForm(request.POST, request.FILES)), user_of(request)
    day, condition = min(given["day"], date.today()), given["condition"]
    if given["file"]:
        add_photo(parcel=parcel, file=given["file"], actor=user, taken=day)
    found = f"in condition {condition}" if condition else "as it is valued"
    note = f"Found {found} on {day:%-d %b %Y}. {given['note']}".strip()
    # A phone that lost the answer sends the finding again.
    if not Review.objects.filter(parcel=parcel, author=user, note__endswith=note).exists():
        with parcels_unchanged(request, run.jurisdiction, [parcel.pk]):
            record_findings(run=run, user=user, parcels=[parcel.pk], condition=condition, note=note)
    return f"Recorded.{approval_note(run.jurisdiction, [parcel.pk])}"
