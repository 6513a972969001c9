from typing import Any

from django import forms
from django.contrib import admin
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html

from parcels.admin.base import ScopedAdmin
from parcels.models import Jurisdiction, Role
from parcels.models.jurisdiction import usual_ratio_ranges
from parcelsight.errors import InputError


class JurisdictionForm(forms.ModelForm):
    class Meta:
        widgets = {
            name: forms.Textarea({"rows": 2, "cols": 80})
            for name in ("condition_scale", "ratio_ranges")
        }

    def clean_condition_scale(self) -> str:
        from parcels.core.scale import format_scale, parse_scale

        text = self.cleaned_data["condition_scale"]
        try:
            return text and format_scale(parse_scale(text))
        except InputError as error:
            raise forms.ValidationError(str(error)) from error

    def clean_ratio_ranges(self) -> dict[str, list[float]]:
        ranges, known = self.cleaned_data["ratio_ranges"], usual_ratio_ranges()
        match ranges:
            case dict() if all(name in known and _is_range(ends) for name, ends in ranges.items()):
                return ranges
        raise forms.ValidationError(
            f'Give a lowest and a highest for any of {", ".join(known)}, as in {{"cod": [5, 15]}}.'
        )


def _is_range(ends: Any) -> bool:
    match ends:
        case [int() | float() as low, int() | float() as high]:
            return low <= high
    return False


@admin.register(Jurisdiction)
class JurisdictionAdmin(ScopedAdmin):
    jurisdiction_path = "pk"
    role_to_change = Role.ADMIN
    form = JurisdictionForm
    list_display = ["name", "slug", "condition_scale", "map_link"]
    fields = [
        "slug",
        "name",
        "credit",
        "currency_symbol",
        "condition_scale",
        "condition_scale_origin",
        "building_share",
        "ratio_ranges",
    ]
    readonly_fields = ["slug", "condition_scale_origin"]

    def get_list_filter(self, request: HttpRequest) -> list[Any]:
        return []

    def save_model(self, request: HttpRequest, obj: Jurisdiction, form: Any, change: bool) -> None:
        if "condition_scale" in form.changed_data:
            obj.condition_scale_origin = (
                Jurisdiction.ScaleOrigin.STATED if obj.condition_scale else ""
            )
        obj.save()

    @admin.display(description="map")
    def map_link(self, jurisdiction: Jurisdiction) -> str:
        return format_html(
            '<a href="{}">Open the map</a>', reverse("map", args=[jurisdiction.slug])
        )
