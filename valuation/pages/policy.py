"""The settings of the roll that an office hands back: its level, rounding and notices."""

import re
from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from parcels.models import Jurisdiction, Role
from parcels.pages import page
from parcels.pages.actions import act
from parcels.pages.versions import States, field_states, unchanged, versions_field
from valuation.models import RollPolicy
from valuation.services.review.policy import change_policy

_CLASS_LEVEL = re.compile(r"\s*(.+?)\s*=\s*(\d*\.?\d+)\s*")


class PolicyForm(forms.ModelForm):
    class_levels = forms.CharField(
        label="Classes at another level",
        required=False,
        max_length=10_000,
        widget=forms.Textarea({"rows": 3}),
        help_text="One class a line, as in Commercial=0.25.",
    )

    class Meta:
        model = RollPolicy
        fields = ["assessment_level", "rounding", "class_levels", "appeal_text"]
        widgets = {"appeal_text": forms.Textarea({"rows": 5})}

    def __init__(self, data: Any, jurisdiction: Jurisdiction) -> None:
        policy = RollPolicy.of(jurisdiction)
        levels = "\n".join(f"{name}={level:g}" for name, level in policy.class_levels.items())
        super().__init__(data, instance=policy, initial={"class_levels": levels})

    def clean_class_levels(self) -> dict[str, float]:
        levels = {}
        for line in filter(str.strip, self.cleaned_data["class_levels"].splitlines()):
            if not ((found := _CLASS_LEVEL.fullmatch(line)) and 0 < float(found[2]) <= 2):
                raise forms.ValidationError(f"Write “{line}” as CLASS=LEVEL, with a level up to 2.")
            levels[found[1]] = float(found[2])
        return levels


@page(Role.ADMIN)
def policy_page(request: HttpRequest, jurisdiction: Jurisdiction) -> HttpResponse:
    form = PolicyForm(request.POST or None, jurisdiction)

    def states() -> States:
        return field_states(PolicyForm(None, jurisdiction))

    def save() -> str:
        with unchanged(request, "policy", states):
            change_policy(jurisdiction=jurisdiction, actor=request.user, values=form.cleaned_data)
        return "The settings are saved. Exports of runs that are not frozen follow them."

    if form.is_valid():
        return act(request, save)
    context = {"form": form, "versions": versions_field(states(), request)}
    return render(request, "valuation/policy.html", context)
