"""Exports of a run, which are written in the background and then downloaded."""

from datetime import datetime
from typing import Any

from django import forms
from django.db.models import Max, Q
from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import reverse
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_POST

from parcels.models import Role
from parcels.pages.actions import act, cleaned
from valuation.models import Job, Override, Run
from valuation.models.override import period_in
from valuation.pages.jobs import progress_of
from valuation.pages.lookups import page_of_run
from valuation.services.jobs.export import FORMATS, KEPT_FILES, export_file, export_job
from valuation.services.jobs.runner import settled, start_job
from valuation.services.runs.reader import RunReader


class ExportForm(forms.Form):
    format = forms.ChoiceField(choices=[(name, name) for name in FORMATS])


@page_of_run(Role.ANALYST)
@require_POST
def start_export(request: HttpRequest, reader: RunReader) -> HttpResponse:
    run = reader.required_run

    def start() -> None:
        start_job(job=export_job(run, request.user, cleaned(ExportForm(request.POST))["format"]))

    return act(request, start, reverse("run_page", args=[reader.jurisdiction.slug, run.pk]))


@page_of_run()
def download_export(request: HttpRequest, reader: RunReader, job: int) -> FileResponse:
    done = reader.jurisdiction.jobs.filter(state=Job.State.DONE)
    # Opening its run says so if that is a draft.
    exports = reader.at(get_object_or_404(done, pk=job).run_id).exports()
    path = export_file(get_object_or_404(exports, pk=job))
    if not path.is_file():
        raise Http404
    return FileResponse(path.open("rb"), as_attachment=True)


def attachment(name: str, content: bytes) -> HttpResponse:
    """A file that is small enough to be made while the browser waits."""
    headers = {"Content-Disposition": content_disposition_header(True, name)}
    return HttpResponse(content, content_type="application/octet-stream", headers=headers)


def exports_of(reader: RunReader) -> dict[str, Any]:
    jobs = [settled(job) for job in reader.exports().filter(run=reader.run)[:KEPT_FILES]]
    changed = _last_change(reader.required_run)
    for job in jobs:
        vars(job)["is_outdated"] = bool(changed and changed > job.started)
    return {
        "formats": {name: label for name, (label, _) in FORMATS.items()},
        "exports": [(job, export_file(job).is_file()) for job in jobs if job.summary],
        **progress_of(jobs[0] if jobs else None),
    }


def _last_change(run: Run) -> datetime | None:
    """When an override last began or ceased to show in the run."""
    moments = Override.objects.within(run.jurisdiction).aggregate(
        **{
            f"last_{name}": Max(
                name, filter=Q((f"{name}__lte", run.frozen)) if run.frozen else None
            )
            for name in period_in(run)
        }
    )
    return max(filter(None, moments.values()), default=None)
