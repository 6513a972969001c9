"""The evidence for each class's method, an analyst's choice of another, and the land schedule."""

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from parcels.pages.actions import act, cleaned
from parcels.pages.versions import States, unchanged, versions_field
from parcelsight.errors import InputError
from valuation.models import PriceMethod, RollPolicy
from valuation.pages.lookups import page_of_run
from valuation.services.review.policy import choose_method
from valuation.services.runs.reader import RunReader


class ChoiceForm(forms.Form):
    group = forms.CharField(required=False, strip=False)
    method = forms.ChoiceField(required=False, choices=PriceMethod.choices)


@page_of_run()
def methods_page(request: HttpRequest, reader: RunReader) -> HttpResponse:
    run = reader.required_run
    scores = run.method_model.scores if run.method_model else {"groups": []}

    labels = {each["key"]: each["label"] for each in scores["groups"]}

    def states(*keys: str) -> States:
        chosen = RollPolicy.of(reader.jurisdiction).method_choices
        return {k: f"{labels[k]} now follows the {chosen.get(k, 'evidence')}." for k in keys}

    def choose() -> str:
        given = cleaned(ChoiceForm(request.POST))
        if (label := labels.get(given["group"])) is None:
            raise InputError("The run has no such class.")
        with unchanged(request, "policy", lambda: states(given["group"])):
            choose_method(
                jurisdiction=reader.jurisdiction, label=label, actor=request.user, **given
            )
        return f"{label}: the next run follows the choice."

    if request.method == "POST":
        return act(request, choose)
    choices = RollPolicy.of(reader.jurisdiction).method_choices if reader.is_analyst else {}
    groups = [
        each
        | {
            "choice": choices.get(each["key"]),
            "row": [(n, each["scores"][n]) for n in PriceMethod.values],
        }
        for each in scores["groups"]
    ]
    context = {**scores, "run": run, "groups": groups, "methods": PriceMethod.values}
    context["versions"] = versions_field(states(*labels)) if reader.is_analyst else ""
    return render(request, "valuation/runs/methods.html", context)
