"""The history of imports, and the page that previews and makes one."""

from typing import Any

from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import URLPattern, path
from django.utils.html import format_html
from django.utils.http import urlencode

from parcels.admin.base import ScopedAdmin
from parcels.admin.upload_form import UploadForm
from parcels.models import Import, Role
from parcels.pages.data import COUNTS, remarks_url, shown_summary
from parcels.pages.guard import user_of
from parcels.pages.wording import in_page_words
from parcels.services import uploads
from parcels.services.access import permitted_jurisdictions
from parcelsight.errors import ParcelsightError

_NOT_KEPT = "That upload is no longer kept. If it was imported, it is listed under Data."


@admin.register(Import)
class ImportAdmin(ScopedAdmin):
    role_to_add = Role.ANALYST
    list_display = ["source", "jurisdiction", "created", "status", "rows", "remarks"]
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
        user = user_of(request)
        if request.method != "POST":
            return self.show_upload(request)
        form = UploadForm(request.POST.copy(), request.FILES or None, user=user)
        last = uploads.kept_outcome(request.POST.get("kept", ""), user.pk)
        if not form.is_valid():
            return self.show(request, form, columns=last and last["columns"])
        try:
            form.keep_file()
            if form.cleaned_data["file"] or not uploads.is_imported(last):
                uploads.kept_upload(form.cleaned_data["kept"], user.pk)
                return self.carry_out(request, form, not _may_store(request, form, last))
        except ParcelsightError as error:
            return self.show(request, form, refusal=in_page_words(str(error), form.labels()))
        return to_upload(request, form.cleaned_data["kept"])

    def carry_out(self, request: HttpRequest, form: UploadForm, dry_run: bool) -> HttpResponse:
        import_upload(form, dry_run)
        return to_upload(request, form.cleaned_data["kept"])

    def show_upload(self, request: HttpRequest) -> HttpResponse:
        """An upload has one address, which shows how it stands now."""
        user, key = user_of(request), request.GET.get("upload", "")
        if (outcome := uploads.kept_outcome(key, user.pk)) is None:
            slug = request.GET.get("jurisdiction")
            form = UploadForm(initial={"jurisdiction": slug} if slug else None, user=user)
            return self.show(request, form, notice=key and _NOT_KEPT)
        form = UploadForm(initial=outcome["choices"], user=user)
        labels = form.labels()
        context = {"refusal": in_page_words(outcome.get("refusal"), labels)}
        if summary := outcome.get("summary"):
            form.show_recognised(summary["mapping"])
            context |= shown_summary(summary["jurisdiction"], summary, labels)
            context |= {"summary": summary, "stops": in_page_words(summary.get("stopped"), labels)}
        return self.show(request, form, columns=outcome["columns"], **context)

    def show(self, request: HttpRequest, form: UploadForm, **context: Any) -> HttpResponse:
        context |= {"title": "Import a file", "form": form}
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
        return ", ".join(
            f"{stored.summary[name]:,} {name}" for name in COUNTS if name in stored.summary
        )

    def remarks(self, stored: Import) -> str:
        url = remarks_url(stored.jurisdiction.slug, stored.summary)
        return format_html('<a href="{}">Download</a>', url) if url else ""


def import_upload(form: UploadForm, dry_run: bool) -> None:
    """Previews or imports a valid form's kept file, and keeps the outcome beside it."""
    from parcels.services.importing.source import import_source

    key, user = form.cleaned_data["kept"], form.user
    outcome = uploads.Outcome(choices=form.choices(), columns=[])
    try:
        outcome["summary"] = import_source(
            source=str(uploads.kept_upload(key, user.pk)),
            slug=form.cleaned_data["jurisdiction"],
            options=form.import_options(dry_run, outcome["columns"].extend),
            actor=user,
        )
    except ParcelsightError as error:
        outcome["refusal"] = str(error)
    # A second click finds the file gone, and must not hide that the first one imported it.
    if not uploads.is_imported(last := uploads.kept_outcome(key, user.pk)):
        outcome["columns"] = outcome["columns"] or (last["columns"] if last else [])
        uploads.keep_outcome(key=key, user_id=user.pk, outcome=outcome)


def to_upload(request: HttpRequest, key: str) -> HttpResponse:
    return redirect(f"{request.path}?{urlencode({'upload': key})}")


def _may_store(request: HttpRequest, form: UploadForm, last: uploads.Outcome | None) -> bool:
    """Only what was previewed is stored, and what was stopped only once it is confirmed."""
    if "store" not in request.POST:
        return False
    if not (last and "summary" in last and last["choices"] == form.choices()):
        messages.warning(request, "The form has changed since the preview, so here is a new one.")
        return False
    if last["summary"]["stopped"] and not form.cleaned_data["confirm"]:
        messages.warning(request, "To import this file, confirm that it is right.")
        return False
    return True
