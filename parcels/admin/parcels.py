from django.contrib import admin
from django.utils.html import format_html_join

from parcels.admin.base import ReadOnlyInline, ScopedAdmin
from parcels.models import Assessment, Parcel, SaleListing


class AssessmentInline(ReadOnlyInline):
    model = Assessment
    template = "admin/edit_inline/stacked.html"
    ordering = ["-roll_year"]
    fields = [
        ("neighborhood", "property_class", "grade"),
        ("year_built", "living_area", "lot_area"),
        ("land_value", "building_value", "total_value"),
        ("percent_good", "replacement_cost", "demolished"),
        "other_attributes",
    ]
    readonly_fields = ["other_attributes"]

    def other_attributes(self, assessment: Assessment) -> str:
        known = sorted(
            (name, value) for name, value in assessment.attributes.items() if value is not None
        )
        return format_html_join("; ", "{}: <b>{}</b>", known)


class SaleInline(ReadOnlyInline):
    model = SaleListing
    verbose_name_plural = "sales"
    ordering = ["-date"]
    fields = readonly_fields = ("sale", "deed", "verdict")

    def verdict(self, listing: SaleListing) -> str:
        sale = listing.sale
        return sale.decision_reason if sale.decision is not None else sale.reason or "Valid"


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
