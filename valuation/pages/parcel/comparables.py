"""Dropping a parcel's comparables, adding others, and going back to the model's own."""

from django import forms
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.views.decorators.http import require_POST

from parcels.models import Role
from parcels.pages.actions import act, cleaned
from valuation.pages.lookups import find_parcel, page_of_run
from valuation.services.runs.reader import RunReader


class ComparableForm(forms.Form):
    action = forms.ChoiceField(choices=[(name, name) for name in ("add", "drop", "reset")])
    sold = forms.CharField(required=False, max_length=200)


@page_of_run(Role.ANALYST)
@require_POST
def change_comparables(request: HttpRequest, reader: RunReader, id: str) -> HttpResponse:
    from valuation.services.explanations.comparables import choose_comparable, reset_comparables

    parcel, run = find_parcel(reader, id), reader.required_run

    def change() -> str:
        given = cleaned(ComparableForm(request.POST))
        if given["action"] == "reset":
            reset_comparables(run=run, parcel=parcel, actor=request.user)
            return "The comparables are the model’s own again."
        sold, is_added = given["sold"], given["action"] == "add"
        choose_comparable(run=run, parcel=parcel, id=sold, is_added=is_added, actor=request.user)
        return f"The sale of {sold} is {'added' if is_added else 'dropped'}."

    page = reverse("parcel_page", args=[reader.jurisdiction.slug, parcel.account])
    return act(request, change, f"{page}?run={run.pk}#comparables")
