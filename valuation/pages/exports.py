"""Exports of a run, which are written in the background and then downloaded."""

from typing import Any

from django import forms
from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import reverse
from django.views.decorators.http import require_POST

from parcels.models import Jurisdiction, Role
from parcels.pages import page
from parcels.pages.actions import act, cleaned
from valuation.models import Job, Run
from valuation.pages.jobs import progress_of
from valuation.pages.lookups import find_run, runs_for
from valuation.services.export_jobs import FORMATS, KEPT_FILES, export_file, export_job
from valuation.services.jobs import settled, start_job


class ExportForm(forms.Form):
    format = forms.ChoiceField(choices=list(FORMATS.items()))


@page(Role.ANALYST)
@require_POST
def start_export(request: HttpRequest, jurisdiction: Jurisdiction, run: int) -> HttpResponse:
    found = find_run(request, jurisdiction, run)

    def start() -> None:
        start_job(job=export_job(found, request.user, cleaned(ExportForm(request.POST))["format"]))

    return act(request, start, reverse("run_page", args=[jurisdiction.slug, run]))


@page()
def download_export(request: HttpRequest, jurisdiction: Jurisdiction, job: int) -> FileResponse:
    done = jurisdiction.jobs.filter(kind=Job.Kind.EXPORT, state=Job.State.DONE)
    path = export_file(get_object_or_404(done, pk=job, run__in=runs_for(request, jurisdiction)))
    if not path.is_file():
        raise Http404
    return FileResponse(path.open("rb"), as_attachment=True)


def exports_of(run: Run) -> dict[str, Any]:
    jobs = [settled(job) for job in run.jobs.filter(kind=Job.Kind.EXPORT)[:KEPT_FILES]]
    return {
        "formats": FORMATS,
        "exports": [(job, export_file(job).is_file()) for job in jobs if job.summary],
        **progress_of(jobs[0] if jobs else None),
    }
