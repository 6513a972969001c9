from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.urls import reverse

from parcels.admin.base import ListingAdmin
from parcels.models import Jurisdiction, Parcel
from parcels.services.access import permitted_jurisdictions
from parcels.services.search import Search, Stretch, first_keys

MAX_FOUND = 1000


@admin.register(Jurisdiction)
class JurisdictionAdmin(ListingAdmin):
    jurisdiction_path = "pk"
    list_display = ["name", "slug", "condition_scale"]

    def page_url(self, obj: Jurisdiction) -> str:
        return reverse("overview", args=[obj.slug])


@admin.register(Parcel)
class ParcelAdmin(ListingAdmin):
    list_display = ["account", "address", "jurisdiction", "retirement"]
    search_fields = ["^account", "address"]
    ordering = ["jurisdiction_id", "account"]
    # Any other order would sort a county.
    sortable_by = ()
    search_help_text = f"The first {MAX_FOUND:,} of each jurisdiction, by id or address."

    def get_queryset(self, request: HttpRequest) -> QuerySet[Parcel]:
        return super().get_queryset(request) & Parcel.objects.standing()

    def get_search_results(
        self, request: HttpRequest, queryset: QuerySet[Parcel], search_term: str
    ) -> tuple[QuerySet[Parcel], bool]:
        if not (text := search_term.strip()):
            return queryset, False
        keys = [
            key
            for each in permitted_jurisdictions(request.user)
            for key in first_keys(
                each, each.parcels.filter(Search.of(each, text).test), Stretch(MAX_FOUND)
            )
        ]
        return queryset.filter(pk__in=keys), False

    def page_url(self, obj: Parcel) -> str:
        return reverse("parcel_page", args=[obj.jurisdiction.slug, obj.account])
