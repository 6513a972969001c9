from django.contrib import admin
from django.urls import reverse

from parcels.admin.base import ListingAdmin, TrainedModelAdmin
from valuation.models import DiscountModelRecord, Override, PriceModelRecord

admin.site.register([PriceModelRecord, DiscountModelRecord], TrainedModelAdmin)


@admin.register(Override)
class OverrideAdmin(ListingAdmin):
    jurisdiction_path = "parcel__jurisdiction"
    list_display = ["parcel", "condition", "price", "reason", "author", "created", "withdrawn"]
    search_fields = ["^parcel__account"]

    def page_url(self, obj: Override) -> str:
        return reverse("parcel_page", args=[obj.parcel.jurisdiction.slug, obj.parcel.account])
