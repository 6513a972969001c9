from typing import Any

from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.html import format_html

from condition.services.answers import grade_photo
from imagery.models import Photo
from parcels.admin.base import ScopedAdmin
from parcels.models import Role, Topic
from parcels.pages.guard import LAST_VISITED, user_of
from parcels.services.access import permitted_jurisdictions
from parcels.services.audit import record


@admin.register(Photo)
class PhotoAdmin(ScopedAdmin):
    jurisdiction_path = "parcel__jurisdiction"
    role_to_add = role_to_change = Role.ANALYST
    list_display = ["source", "thumbnail", "parcel", "taken", "grade"]
    list_filter = ["grade"]
    sortable_by = ()
    list_per_page = 25
    list_select_related = ["parcel__jurisdiction"]
    search_fields = ["^parcel__account", "source"]
    readonly_fields = ["thumbnail", "parcel", "source", "graded_by"]
    fields = [*readonly_fields, "grade", "taken"]

    def add_view(
        self, request: HttpRequest, form_url: str = "", extra_context: Any = None
    ) -> HttpResponse:
        permitted = permitted_jurisdictions(request.user, Role.ANALYST)
        meant = request.GET.get("jurisdiction") or request.session.get(LAST_VISITED)
        slugs = sorted(permitted.values_list("slug", flat=True), key=lambda slug: slug != meant)
        if not slugs:
            raise PermissionDenied
        return redirect("add_photos", slugs[0])

    def save_model(self, request: HttpRequest, obj: Photo, form: Any, change: bool) -> None:
        if "grade" in form.changed_data:
            grade_photo(photo=obj, grade=obj.grade, user=user_of(request))
        if "taken" in form.changed_data:
            obj.save(update_fields=["taken"])
            text = f"Dated the photo {obj.source} {obj.taken or 'unknown'}."
            record(obj.parcel.jurisdiction, request.user, Topic.PICTURES, text, obj.parcel)
            obj.parcel.jurisdiction.revise()

    @admin.display(description="picture")
    def thumbnail(self, photo: Photo) -> str:
        url = reverse("picture", args=[photo.parcel.jurisdiction.slug, photo.picture_id])
        return format_html(
            '<a href="{0}"><img class="thumbnail" src="{0}" alt="{1}"></a>', url, photo.source
        )
