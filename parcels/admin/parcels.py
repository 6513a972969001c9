from django.contrib import admin
from django.urls import reverse

from parcels.admin.base import ListingAdmin
from parcels.models import Jurisdiction, Parcel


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

    def page_url(self, obj: Parcel) -> str:
        return reverse("parcel_page", args=[obj.jurisdiction.slug, obj.account])
