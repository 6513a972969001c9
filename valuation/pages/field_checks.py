"""The parcels to visit, as a list to print and to enter findings in."""

from django import forms
from django.db.models import F, Func, TextField, Value
from django.db.models.functions import Coalesce, Length
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.template.defaultfilters import pluralize

from parcels.models import Condition, Jurisdiction, Role
from parcels.pages import page
from parcels.pages.actions import LONGEST_REASON, KeysField, act, cleaned
from parcelsight.paging import page_of
from valuation.models import Review, Run
from valuation.pages.lookups import run_under_review
from valuation.pages.review import review_context
from valuation.services.figures import parcels_with_figures, with_details
from valuation.services.reviewing import record_findings

LISTED = 200
_SHOWN = ("property_class", "year_built", "living_area", "condition", "price", "roll_value")


class FindingForm(forms.Form):
    chosen = KeysField()
    condition = forms.ChoiceField(required=False, choices=Condition.choices)
    note = forms.CharField(
        max_length=LONGEST_REASON, error_messages={"required": "Say what was found."}
    )


@page(Role.ANALYST)
def field_checks(request: HttpRequest, jurisdiction: Jurisdiction) -> HttpResponse:
    run = run_under_review(request, jurisdiction)
    if run is None:
        return render(request, "valuation/review/base.html")
    if request.method == "POST":
        return act(request, lambda: _record(request, run))
    parcels = (
        with_details(parcels_with_figures(jurisdiction, run))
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
        note=F("review__note"),
        street=street,
        digits=Length("address"),
    )
    context = {
        "rows": page_of(request, listed, "area", "street", "digits", "address", "id", size=LISTED),
        "tab": "field_checks",
        "areas": [name for name in areas if name],
        "conditions": Condition,
    }
    return render(request, "valuation/review/field_checks.html", review_context(run) | context)


def _record(request: HttpRequest, run: Run) -> str:
    given = cleaned(FindingForm(request.POST))
    count = record_findings(run=run, user=request.user, parcels=given.pop("chosen"), **given)
    return f"Recorded the finding for {count} parcel{pluralize(count)}."
