"""Models with their reports, and overrides, under Stored records."""

from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import URLPattern, path, reverse
from django.utils.html import format_html

from condition.models import ConditionModelRecord
from parcels.admin.base import ListingAdmin, ScopedAdmin
from parcels.models import Role, TrainedModel
from parcelsight.storage import read_stored
from valuation.models import DiscountModelRecord, MethodModelRecord, Override, PriceModelRecord
from valuation.services.runs.reader import visible_models

# A report is one file, with its styles and figures inside it.
REPORT_POLICY = (
    "default-src 'none'; img-src data:; style-src 'unsafe-inline'; frame-ancestors 'none'"
)


@admin.register(PriceModelRecord, DiscountModelRecord, MethodModelRecord)
class TrainedModelAdmin(ScopedAdmin):
    list_display = ["__str__", "jurisdiction", "method", "created", "report_link"]
    fields = readonly_fields = (
        "jurisdiction",
        "method",
        "report_link",
        "scores",
        "settings",
        "seed",
        "input_digest",
        "created",
    )

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        return visible_models(request.user, super().get_queryset(request))

    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view(self.report_view)
        return [
            path("<int:pk>/report/", view, name=f"{self.opts.model_name}_report"),
            *super().get_urls(),
        ]

    def report_view(self, request: HttpRequest, pk: int) -> HttpResponse:
        record = get_object_or_404(self.get_queryset(request), pk=pk)
        report = read_stored(record.report.name, "Train the model again.")
        return HttpResponse(report, headers={"Content-Security-Policy": REPORT_POLICY})

    @admin.display(description="report")
    def report_link(self, record: TrainedModel) -> str:
        return format_html(
            '<a href="{}">Open the report</a>',
            reverse(f"admin:{self.opts.model_name}_report", args=[record.pk]),
        )


@admin.register(ConditionModelRecord)
class ConditionModelAdmin(TrainedModelAdmin):
    list_display = [*TrainedModelAdmin.list_display, "status"]


@admin.register(Override)
class OverrideAdmin(ListingAdmin):
    jurisdiction_path = "parcel__jurisdiction"
    role_to_view = Role.ANALYST
    list_display = ["parcel", "condition", "price", "reason", "author", "created", "withdrawn"]
    list_select_related = ["parcel__jurisdiction", "author"]
    search_fields = ["^parcel__account"]

    def page_url(self, obj: Override) -> str:
        return reverse("parcel_page", args=[obj.parcel.jurisdiction.slug, obj.parcel.account])
