"""The parcels to visit, as a list to print and to enter findings in."""

from typing import Any

from django import forms
from django.db.models import F, Func, TextField, Value
from django.db.models.functions import Coalesce, Length
from django.http import HttpRequest, HttpResponse
from django.template.defaultfilters import pluralize

from parcels.models import Condition, Role
from parcels.pages.actions import LONGEST_REASON, KeysField, cleaned
from parcels.pages.guard import user_of
from parcelsight.paging import page_of
from valuation.models import Review, Run
from valuation.pages.lookups import page_of_run
from valuation.pages.review.overrides import approval_note
from valuation.pages.review.queue import review_list
from valuation.pages.review.states import parcels_unchanged
from valuation.services.review.queue import record_findings
from valuation.services.runs.reader import RunReader

LISTED = 200
_SHOWN = (
    "property_class",
    "year_built",
    "living_area",
    "condition",
    "recorded_condition",
    "price",
    "roll_value",
)


class FindingForm(forms.Form):
    chosen = KeysField()
    condition = forms.ChoiceField(required=False, choices=Condition.choices)
    note = forms.CharField(
        max_length=LONGEST_REASON, error_messages={"required": "Say what was found."}
    )


@page_of_run(Role.ANALYST, latest=True)
def field_checks(request: HttpRequest, reader: RunReader) -> HttpResponse:
    return review_list(request, reader, "field_checks", _visits, _record)


def _visits(request: HttpRequest, run: Run) -> dict[str, Any]:
    parcels = (
        RunReader.of(run)
        .parcels()
        .filter(review__outcome=Review.Outcome.FIELD_CHECK)
        .annotate(area=Coalesce("neighborhood", Value(""), output_field=TextField()))
    )
    areas = parcels.values_list("area", flat=True).order_by("area").distinct()
    if area := request.GET.get("area"):
        parcels = parcels.filter(area=area)
    # In walking order: by street, and along it by house number.
    street = Func(
        "address",
        Value(r"^\d\S*\s+"),
        Value(""),
        function="regexp_replace",
        output_field=TextField(),
    )
    listed = parcels.values(
        *("id", "account", "address", "area", "longitude", "latitude", *_SHOWN),
        parcel_id=F("id"),
        note=F("review__note"),
        in_photo=F("predicted_condition"),
        likelihood=F("predicted_probability"),
        street=street,
        digits=Length("address"),
    )
    return {
        "rows": page_of(request, listed, "area", "street", "digits", "address", "id", size=LISTED),
        "areas": [name for name in areas if name],
        "conditions": Condition,
    }


def _record(request: HttpRequest, run: Run) -> str:
    given = cleaned(FindingForm(request.POST))
    chosen = given.pop("chosen")
    with parcels_unchanged(request, run.jurisdiction, chosen):
        count = record_findings(run=run, user=user_of(request), parcels=chosen, **given)
    note = approval_note(run.jurisdiction, chosen)
    return f"Recorded the finding for {count} parcel{pluralize(count)}.{note}"
