"""Undoes an import, in a job where the jurisdiction is large."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.http import require_POST

from parcels.models import Jurisdiction, Role
from parcels.pages import page
from parcels.pages.actions import act
from parcels.pages.guard import user_of
from valuation.models import Job
from valuation.services.jobs.runner import start_job
from valuation.services.runs.cache import is_large

UNDONE = "Import {} is undone. The next run is made without it."


@page(Role.ANALYST)
@require_POST
def undo(request: HttpRequest, jurisdiction: Jurisdiction, number: int) -> HttpResponse:
    from parcels.services.importing.undo import import_to_undo, undo_import

    user = user_of(request)
    options = {"user": user.pk, "undo": number}
    job = Job(jurisdiction=jurisdiction, kind=Job.Kind.IMPORT, actor=str(user), options=options)

    def start() -> str | None:
        if is_large(jurisdiction):
            import_to_undo(jurisdiction, number)
            start_job(job=job)
            return None
        undo_import(jurisdiction=jurisdiction, number=number, actor=user)
        return UNDONE.format(number)

    back = act(request, start, reverse("data", args=[jurisdiction.slug]))
    return redirect(f"{reverse('admin:parcels_import_add')}?job={job.pk}") if job.pk else back
