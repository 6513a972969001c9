from typing import Any

from django.contrib import admin
from django.utils.html import format_html_join

from parcels.admin.base import ReadOnlyInline, ScopedAdmin
from parcels.models import Assessment, Parcel, SaleListing
from parcels.models.description import Description
from parcelsight.summary import readable


class AssessmentInline(ReadOnlyInline):
    model = Assessment
    ordering = ["-roll_year"]
    fields = readonly_fields = ("facts", "other_attributes")

    def facts(self, assessment: Assessment) -> str:
        fields = [field for field in Description._meta.fields if field.name != "attributes"]
        facts = {str(field.verbose_name): getattr(assessment, field.name) for field in fields}
        return _lines(facts | {"building": "gone" if assessment.demolished else None})

    def other_attributes(self, assessment: Assessment) -> str:
        return _lines(dict(sorted(assessment.attributes.items())))


class SaleInline(ReadOnlyInline):
    model = SaleListing
    verbose_name_plural = "sales"
    ordering = ["-date"]
    fields = readonly_fields = ("sale", "deed", "verdict")

    def verdict(self, listing: SaleListing) -> str:
        return listing.sale.verdict or "Valid"


@admin.register(Parcel)
class ParcelAdmin(ScopedAdmin):
    list_display = ["account", "address", "jurisdiction", "retirement"]
    list_filter = ["retirement"]
    search_fields = ["^account", "address"]
    ordering = ["jurisdiction_id", "account"]
    fields = [
        "jurisdiction",
        "account",
        "address",
        ("longitude", "latitude"),
        ("retirement", "retired_in"),
        "successors",
    ]
    inlines = [AssessmentInline, SaleInline]


def _lines(values: dict[str, Any]) -> str:
    known = (
        (name, readable(value, name)) for name, value in values.items() if value not in (None, "")
    )
    return format_html_join("", "<div>{}: <b>{}</b></div>", known)
