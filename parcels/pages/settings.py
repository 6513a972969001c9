"""A jurisdiction's settings."""

from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from parcels.models import Jurisdiction, Role
from parcels.models.jurisdiction import RATIO_MEASURES, is_plausible_valuation_date
from parcels.pages.actions import act
from parcels.pages.guard import page
from parcels.pages.versions import States, field_states, unchanged, versions_field
from parcels.services.settings import change_settings
from parcelsight.errors import InputError

ENDS = ("lowest", "highest")
DATES = ("valuation_date", "sales_from", "sales_to")


class SettingsForm(forms.ModelForm):
    class Meta:
        model = Jurisdiction
        fields = ["name", "currency_symbol", "credit", "building_share", "condition_scale", *DATES]
        widgets = {
            "condition_scale": forms.Textarea({"rows": 2}),
            **dict.fromkeys(DATES, forms.DateInput({"type": "date"}, "%Y-%m-%d")),
        }

    def __init__(self, data: Any, jurisdiction: Jurisdiction) -> None:
        # A copy, since a form that fails would leave its values in the page's heading.
        super().__init__(data, instance=Jurisdiction.objects.get(pk=jurisdiction.pk))
        for measure, label in RATIO_MEASURES.items():
            values = self.instance.ratio_ranges.get(measure, [None, None])
            for end, value in zip(ENDS, values, strict=True):
                widget = forms.NumberInput({"aria-label": f"{label}, {end}"})
                self.fields[f"{measure}_{end}"] = forms.FloatField(
                    label=f"The {end} {label}", required=False, initial=value, widget=widget
                )

    def general(self) -> list[forms.BoundField]:
        return [self[name] for name in self.Meta.fields if name not in DATES]

    def dates(self) -> list[forms.BoundField]:
        return [self[name] for name in DATES]

    def ranges(self) -> dict[str, list[forms.BoundField]]:
        return {
            label: [self[f"{measure}_{end}"] for end in ENDS]
            for measure, label in RATIO_MEASURES.items()
        }

    def clean_condition_scale(self) -> str:
        from parcels.core.scale import format_scale, parse_scale

        text = self.cleaned_data["condition_scale"]
        try:
            return text and format_scale(parse_scale(text))
        except InputError as error:
            raise forms.ValidationError(str(error)) from error

    def clean(self) -> dict[str, Any]:
        for name in DATES:
            if (day := self.cleaned_data.get(name)) and not is_plausible_valuation_date(day):
                self.add_error(name, f"{day} is too far from today.")
        ranges = {}
        for measure, label in RATIO_MEASURES.items():
            low, high = (self.cleaned_data.pop(f"{measure}_{end}", None) for end in ENDS)
            if low is not None and high is not None and low <= high:
                ranges[measure] = [low, high]
            elif (low, high) != (None, None):
                self.add_error(None, f"{label}: give a lowest and a highest, in that order.")
        return self.cleaned_data | {"ratio_ranges": ranges}


@page(Role.ADMIN)
def settings_page(request: HttpRequest, jurisdiction: Jurisdiction) -> HttpResponse:
    form = SettingsForm(request.POST or None, jurisdiction)

    def states() -> States:
        return field_states(SettingsForm(None, jurisdiction))

    def save() -> str:
        with unchanged(request, "settings", states):
            change_settings(jurisdiction=jurisdiction, actor=request.user, values=form.cleaned_data)
        return "The settings are saved."

    if form.is_valid():
        return act(request, save)
    context = {"form": form, "versions": versions_field(states(), request)}
    return render(request, "parcels/settings.html", context)
