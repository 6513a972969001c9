"""Previews, imports or undoes a large file in a job, while the import page shows its progress."""

from typing import Any

from django.contrib import admin, messages
from django.contrib.auth.models import User
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.text import slugify

from parcels.admin.imports import ImportAdmin, import_upload, to_upload
from parcels.admin.upload_form import UploadForm
from parcels.models import Import, Jurisdiction, Role
from parcels.pages.wording import in_page_words
from parcels.services.access import permitted_jurisdictions
from parcels.services.uploads import kept_upload
from parcelsight.summary import Summary
from valuation.models import Job
from valuation.pages.jobs import progress_of
from valuation.pages.lookups import is_key
from valuation.pages.undo import UNDONE
from valuation.services.jobs.runner import settled, start_job
from valuation.services.runs.cache import is_large

QUICK_BYTES = 2_000_000

admin.site.unregister(Import)


@admin.register(Import)
class LargeImportAdmin(ImportAdmin):
    def add_view(
        self, request: HttpRequest, form_url: str = "", extra_context: Any = None
    ) -> HttpResponse:
        permitted = permitted_jurisdictions(request.user, Role.ANALYST)
        own = Job.objects.filter(
            kind=Job.Kind.IMPORT, jurisdiction__in=permitted, options__user=request.user.pk
        )
        if request.method == "POST" or not (key := request.GET.get("job")):
            upload = slugify(request.GET.get("upload") or request.POST.get("kept", ""))
            running = own.filter(state=Job.State.RUNNING, options__form__kept=upload).first()
            return _to_job(request, running) if running else super().add_view(request)
        if not (found := is_key(key) and own.filter(pk=key).first()):
            raise Http404
        if (job := settled(found)).is_running:
            title = "Undo an import" if "undo" in job.options else "Import a file"
            context = {"title": title, "jurisdiction": job.jurisdiction}
            return render(request, "valuation/importing.html", context | progress_of(job))
        if job.error:
            messages.error(request, in_page_words(job.error, {}))
        if "undo" not in job.options:
            return to_upload(request, job.options["form"]["kept"])
        if not job.error:
            messages.success(request, UNDONE.format(job.options["undo"]))
        return redirect("data", job.jurisdiction.slug)

    def carry_out(self, request: HttpRequest, form: UploadForm, dry_run: bool) -> HttpResponse:
        given, user = form.cleaned_data, form.user
        stored = Jurisdiction.objects.filter(slug=given["jurisdiction"]).first()
        is_small = kept_upload(given["kept"], user.pk).stat().st_size <= QUICK_BYTES
        # A job belongs to a jurisdiction, and only an import that succeeds may create one.
        if stored is None or (is_small and not is_large(stored)):
            return super().carry_out(request, form, dry_run)
        job = Job(
            jurisdiction=stored,
            kind=Job.Kind.IMPORT,
            actor=str(user),
            options={"user": user.pk, "form": given | {"file": None}, "dry_run": dry_run},
        )
        start_job(job=job)
        return _to_job(request, job)


def _to_job(request: HttpRequest, job: Job) -> HttpResponse:
    return redirect(f"{request.path}?job={job.pk}")


def do_import(job: Job) -> Summary:
    user = User.objects.get(pk=job.options["user"])
    if "undo" in job.options:
        from parcels.services.importing.undo import undo_import

        return undo_import(jurisdiction=job.jurisdiction, number=job.options["undo"], actor=user)
    if (form := UploadForm(job.options["form"], user=user)).is_valid():
        import_upload(form, job.options["dry_run"])
    return {}
