"""Previews and imports a large file in a job, while the import page shows its progress."""

import json
from typing import Any

from django.contrib import admin
from django.contrib.auth.models import User
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from parcels.admin.imports import ImportAdmin, import_upload
from parcels.admin.upload_form import UploadForm
from parcels.models import Import, Jurisdiction, Role
from parcels.pages.guard import user_of
from parcels.services.access import permitted_jurisdictions
from parcels.services.jurisdictions import ensure_jurisdiction
from parcels.services.uploads import kept_upload
from parcelsight.summary import Summary
from valuation.models import Job
from valuation.pages.jobs import progress_of
from valuation.pages.lookups import is_key
from valuation.services.jobs.runner import settled, start_job
from valuation.services.runs.cache import is_large

QUICK_BYTES = 2_000_000

admin.site.unregister(Import)


@admin.register(Import)
class LargeImportAdmin(ImportAdmin):
    def add_view(
        self, request: HttpRequest, form_url: str = "", extra_context: Any = None
    ) -> HttpResponse:
        if request.method == "POST" or not (key := request.GET.get("job")):
            return super().add_view(request)
        permitted = permitted_jurisdictions(request.user, Role.ANALYST)
        own = Job.objects.filter(jurisdiction__in=permitted, options__user=request.user.pk)
        if not (found := is_key(key) and own.filter(kind=Job.Kind.IMPORT, pk=key).first()):
            raise Http404
        if (job := settled(found)).is_running:
            context = {"title": "Import a file", "jurisdiction": job.jurisdiction}
            return render(request, "valuation/importing.html", context | progress_of(job))
        form = UploadForm(job.options["form"], user=user_of(request))
        outcome = json.loads(job.summary["outcome"]) if job.summary else {"refusal": job.error}
        return self.show(request, form, outcome)

    def carry_out(self, request: HttpRequest, form: UploadForm, dry_run: bool) -> HttpResponse:
        given, user = form.cleaned_data, form.user
        stored = Jurisdiction.objects.filter(slug=given["jurisdiction"]).first()
        is_small = kept_upload(given["kept"], user.pk).stat().st_size <= QUICK_BYTES
        # A job belongs to a jurisdiction, and a preview must not create one.
        if (is_small and not (stored and is_large(stored))) or (dry_run and stored is None):
            return super().carry_out(request, form, dry_run)
        job = Job(
            jurisdiction=ensure_jurisdiction(slug=given["jurisdiction"]),
            kind=Job.Kind.IMPORT,
            actor=str(user),
            options={"user": user.pk, "form": given | {"file": None}, "dry_run": dry_run},
        )
        start_job(job=job)
        return redirect(f"{request.path}?job={job.pk}")


def do_import(job: Job) -> Summary:
    form = UploadForm(job.options["form"], user=User.objects.get(pk=job.options["user"]))
    outcome = import_upload(form, job.options["dry_run"]) if form.is_valid() else {}
    # As text, since the database would put its parts in another order.
    return {"outcome": json.dumps(outcome, default=str)}
