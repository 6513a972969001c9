from typing import Any

from django.contrib import admin
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html

from imagery.models import Photo
from parcels.admin.base import ScopedAdmin
from parcels.models import Role


@admin.register(Photo)
class PhotoAdmin(ScopedAdmin):
    jurisdiction_path = "parcel__jurisdiction"
    role_to_change = Role.ANALYST
    list_display = ["source", "thumbnail", "parcel", "taken", "grade"]
    list_filter = ["grade"]
    list_per_page = 25
    list_select_related = ["parcel__jurisdiction"]
    search_fields = ["^parcel__account", "source"]
    readonly_fields = ["thumbnail", "parcel", "source", "graded_by"]
    fields = [*readonly_fields, "grade", "taken"]

    def save_model(self, request: HttpRequest, obj: Photo, form: Any, change: bool) -> None:
        if "grade" in form.changed_data:
            obj.graded_by_id = request.user.pk
        obj.save()

    @admin.display(description="picture")
    def thumbnail(self, photo: Photo) -> str:
        url = reverse("picture", args=[photo.parcel.jurisdiction.slug, photo.picture_id])
        return format_html(
            '<a href="{0}"><img class="thumbnail" src="{0}" alt="{1}"></a>', url, photo.source
        )
