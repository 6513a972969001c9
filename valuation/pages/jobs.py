"""Starting, watching and stopping background jobs."""

from datetime import date
from typing import Any

from django import forms
from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from parcels.models import Jurisdiction, Role
from parcels.models.jurisdiction import is_plausible_valuation_date
from parcels.pages import page
from parcels.pages.actions import act, cleaned
from parcels.pages.guard import has_role
from valuation.models import Job
from valuation.services.estimation.steps import STEPS
from valuation.services.jobs.kinds import KINDS
from valuation.services.jobs.revaluation import revaluation_job
from valuation.services.jobs.runner import settled, stages_of, start_job, stop_job
from valuation.services.review.doubts import doubt_of_date


class RevalueForm(forms.Form):
    action = forms.ChoiceField(choices=[("start", "start")])
    day = forms.DateField(required=False)

    def clean_day(self) -> date | None:
        day = self.cleaned_data["day"]
        if day and not is_plausible_valuation_date(day):
            raise forms.ValidationError(f"{day} is too far from today to be a valuation date.")
        return day


@page(Role.ANALYST)
@require_POST
def revalue(request: HttpRequest, jurisdiction: Jurisdiction) -> HttpResponse:
    form, overview = RevalueForm(request.POST), reverse("overview", args=[jurisdiction.slug])
    day = form.cleaned_data["day"] if form.is_valid() else None
    if (
        day
        and request.POST.get("confirmed") != str(day)
        and (doubt := doubt_of_date(jurisdiction, day))
    ):
        messages.warning(request, f"Nothing was started. {doubt} Correct the date, or confirm it.")
        return redirect(f"{overview}?day={day}")

    def start() -> None:
        start_job(job=revaluation_job(jurisdiction, request.user, cleaned(form)["day"]))

    return act(request, start, overview)


@page(Role.ANALYST)
def job_progress(request: HttpRequest, jurisdiction: Jurisdiction, job: int) -> HttpResponse:
    """A part of a page, which asks again until there is no content. Posting stops the job."""
    found = settled(get_object_or_404(jurisdiction.jobs, pk=job))
    if request.method == "POST":
        if not has_role(request, KINDS[found.kind].role_to_stop):
            raise PermissionDenied
        overview = reverse("overview", args=[jurisdiction.slug])
        return act(request, lambda: stop_job(job=found, actor=request.user), overview)
    if not found.is_running:
        return HttpResponse(status=204)
    return render(request, "valuation/progress.html", progress_of(found))


def progress_of(job: Job | None) -> dict[str, Any]:
    if job is None or not job.is_running:
        skipped = ((job and job.summary) or {}).get("skipped", {})
        return {"job": job, "skipped": {STEPS[s]: skipped[s] for s in STEPS if s in skipped}}
    stages = stages_of(job)
    labels = list(KINDS[job.kind].steps)
    reached = next((labels.index(s.description) for s in stages if s.description in labels), -1)
    return {
        "job": job,
        "labels": labels,
        "reached": reached,
        "stage": next((s for s in reversed(stages) if s.description not in labels), None),
    }
