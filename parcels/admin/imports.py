"""The history of imports, and the page that previews and makes one."""

from typing import Any

from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import URLPattern, path
from django.utils.html import format_html

from parcels.admin.base import ScopedAdmin
from parcels.admin.upload_form import UploadForm
from parcels.models import Import, Role
from parcels.pages.data import remarks_url
from parcels.pages.guard import user_of
from parcels.services import uploads
from parcels.services.access import permitted_jurisdictions
from parcelsight.errors import ParcelsightError
from parcelsight.summary import Summary, sections

COUNTS = ("read", "added", "updated", "unchanged", "rejected")
_SHOWN_APART = ("jurisdiction", "source", "dry_run", "rejected_file", "columns", *COUNTS)


@admin.register(Import)
class ImportAdmin(ScopedAdmin):
    role_to_add = Role.ANALYST
    list_display = ["source", "jurisdiction", "created", "rows", "remarks"]
    list_display_links = None

    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view(self.remarks_view)
        return [
            path("remarks/<slug:slug>/<slug:name>.csv", view, name="import_remarks"),
            *super().get_urls(),
        ]

    def add_view(
        self, request: HttpRequest, form_url: str = "", extra_context: Any = None
    ) -> HttpResponse:
        if not self.has_add_permission(request):
            raise PermissionDenied
        uploads.discard_old_uploads()
        is_sent = request.method == "POST"
        form = UploadForm(
            request.POST.copy() if is_sent else None,
            request.FILES or None,
            initial={"jurisdiction": request.GET["jurisdiction"]}
            if "jurisdiction" in request.GET
            else None,
            user=user_of(request),
        )
        if not form.is_valid():
            return self.show(request, form, {})
        # A new file is always previewed first.
        dry_run = bool(form.cleaned_data["file"]) or "confirm" not in request.POST
        try:
            form.keep_file()
            return self.carry_out(request, form, dry_run)
        except ParcelsightError as error:
            return self.show(request, form, {"refusal": str(error)})

    def carry_out(self, request: HttpRequest, form: UploadForm, dry_run: bool) -> HttpResponse:
        return self.show(request, form, import_upload(form, dry_run))

    def show(self, request: HttpRequest, form: UploadForm, outcome: Summary) -> HttpResponse:
        """`outcome` is an import's summary, or has the `refusal` of one, or is empty."""
        context: dict[str, Any] = {"title": "Import a file", "form": form}
        if "refusal" in outcome:
            form.add_error(None, form.in_own_words(outcome["refusal"]))
        elif outcome:
            form.show_recognised(outcome["mapping"])
            rest = {name: value for name, value in outcome.items() if name not in _SHOWN_APART}
            context |= {
                "summary": outcome,
                "counts": {name: outcome[name] for name in COUNTS},
                "sections": sections(form.in_own_words(rest)),
                "remarks_url": remarks_url(outcome),
            }
        return render(request, "parcels/upload.html", context)

    def remarks_view(self, request: HttpRequest, slug: str, name: str) -> FileResponse:
        from parcels.services.importing.report import remarks_folder

        file = remarks_folder(slug) / f"{name}.csv"
        # A superuser's preview may be of a jurisdiction that does not exist yet.
        may_see = (
            getattr(request.user, "is_superuser", False)
            or permitted_jurisdictions(request.user).filter(slug=slug).exists()
        )
        if not may_see or not file.is_file():
            raise Http404
        return FileResponse(file.open("rb"), as_attachment=True)

    def rows(self, stored: Import) -> str:
        return ", ".join(f"{stored.summary[name]:,} {name}" for name in COUNTS)

    def remarks(self, stored: Import) -> str:
        url = remarks_url(stored.summary)
        return format_html('<a href="{}">Download</a>', url) if url else ""


def import_upload(form: UploadForm, dry_run: bool) -> Summary:
    """The summary of importing a valid form's kept file, or the `refusal`."""
    from parcels.services.importing.source import import_source

    key, user = form.cleaned_data["kept"], form.user
    try:
        summary = import_source(
            source=str(uploads.kept_upload(key, user.pk)),
            slug=form.cleaned_data["jurisdiction"],
            options=form.import_options(dry_run),
            actor=user,
        )
    except ParcelsightError as error:
        return {"refusal": str(error)}
    if not dry_run:
        uploads.discard_upload(key=key, user_id=user.pk)
    return summary
