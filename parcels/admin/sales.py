from typing import Any

from django.contrib import admin
from django.db.models import F, Prefetch, QuerySet
from django.http import HttpRequest

from parcels.admin.base import ScopedAdmin
from parcels.models import Parcel, Role, Sale

SHOWN_PARCELS = 5


@admin.register(Sale)
class SaleAdmin(ScopedAdmin):
    role_to_change = Role.ANALYST
    list_display = ["amount", "date", "parcel_ids", "jurisdiction", "is_valid", "why"]
    list_filter = [("valid", admin.BooleanFieldListFilter)]
    search_fields = ["=parcels__account", "=deed"]
    ordering = [F("date").desc(nulls_last=True)]
    readonly_fields = [
        "jurisdiction",
        "parcel_ids",
        "amount",
        "date",
        "deed",
        "reason",
        "decided_by",
    ]
    fields = [*readonly_fields, "decision", "decision_reason"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Sale]:
        return (
            super()
            .get_queryset(request)
            .prefetch_related(Prefetch("parcels", Parcel.objects.only("account")))
        )

    def save_model(self, request: HttpRequest, obj: Sale, form: Any, change: bool) -> None:
        obj.decided_by_id = None if obj.decision is None else request.user.pk
        obj.save(update_fields=["decision", "decision_reason", "decided_by"])

    @admin.display(description="price", ordering="price")
    def amount(self, sale: Sale) -> str:
        return f"{sale.price:,.0f}"

    @admin.display(description="reason")
    def why(self, sale: Sale) -> str:
        return sale.verdict

    @admin.display(description="parcels")
    def parcel_ids(self, sale: Sale) -> str:
        ids = sorted({parcel.account for parcel in sale.parcels.all()})
        more = f" and {len(ids) - SHOWN_PARCELS} more" if len(ids) > SHOWN_PARCELS else ""
        return ", ".join(ids[:SHOWN_PARCELS]) + more

    @admin.display(description="valid", boolean=True)
    def is_valid(self, sale: Sale) -> bool:
        return sale.valid
