"""The parcels to visit, as a list to print, to assign and to enter findings in."""

from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.template.defaultfilters import pluralize

from parcels.models import Condition, Role
from parcels.pages.actions import LONGEST_REASON, ChosenForm, KeysField, cleaned
from parcels.pages.guard import user_of
from parcelsight.paging import page_of
from valuation.models import Run
from valuation.pages.lookups import page_of_run
from valuation.pages.review.overrides import approval_note
from valuation.pages.review.queue import review_list
from valuation.pages.review.states import parcels_unchanged
from valuation.services.review.field_checks import (
    WALKING_ORDER,
    assign_checks,
    inspectors,
    open_checks,
)
from valuation.services.review.queue import record_findings
from valuation.services.runs.reader import RunReader

LISTED = 200


class FindingForm(forms.Form):
    chosen = KeysField()
    condition = forms.ChoiceField(required=False, choices=Condition.choices)
    note = forms.CharField(
        max_length=LONGEST_REASON, error_messages={"required": "Say what was found."}
    )


@page_of_run(Role.ANALYST, latest=True)
def field_checks(request: HttpRequest, reader: RunReader) -> HttpResponse:
    return review_list(request, reader, "field_checks", _visits, _change)


def _visits(request: HttpRequest, run: Run) -> dict[str, Any]:
    parcels = open_checks(run)
    areas = parcels.values_list("area", flat=True).order_by("area").distinct()
    given = {name: request.GET.get(name) for name in ("area", "assignee")}
    parcels = parcels.filter(**{name: value for name, value in given.items() if value})
    return {
        "rows": page_of(request, parcels, *WALKING_ORDER, size=LISTED),
        "areas": [name for name in areas if name],
        "inspectors": inspectors(run.jurisdiction),
        "conditions": Condition,
    }


def _change(request: HttpRequest, run: Run) -> str:
    return (_assign if "assign" in request.POST else _record)(request, run)


def _assign(request: HttpRequest, run: Run) -> str:
    place, form = run.jurisdiction, ChosenForm(request.POST)
    form.fields["assignee"] = forms.ModelChoiceField(inspectors(place), required=False)
    chosen, assignee = cleaned(form)["chosen"], form.cleaned_data["assignee"]
    with parcels_unchanged(request, place, chosen):
        count = assign_checks(
            jurisdiction=place, user=user_of(request), parcels=chosen, assignee=assignee
        )
    return f"Assigned {count} check{pluralize(count)} to {assignee or 'nobody'}."


def _record(request: HttpRequest, run: Run) -> str:
    given = cleaned(FindingForm(request.POST))
    chosen = given.pop("chosen")
    with parcels_unchanged(request, run.jurisdiction, chosen):
        count = record_findings(run=run, user=user_of(request), parcels=chosen, **given)
    note = approval_note(run.jurisdiction, chosen)
    return f"Recorded the finding for {count} parcel{pluralize(count)}.{note}"
