"""Every jurisdiction at a glance, and the overview of one."""

from typing import Any

from django.contrib.admin.views.decorators import staff_member_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from parcels.models import Jurisdiction, Role
from parcels.pages import page
from parcels.pages.guard import has_role
from parcels.pages.wording import in_page_words
from parcels.services.access import permitted_jurisdictions, roles_of
from valuation.models import Override
from valuation.pages.jobs import progress_of
from valuation.pages.runs.gauges import gauges
from valuation.pages.steps import next_step, steps_of
from valuation.services.jobs.recount import ask_for_recount
from valuation.services.jobs.runner import settled
from valuation.services.overview import Status, statuses
from valuation.services.review.overrides import awaiting_approval
from valuation.services.review.queue import UNPRICED, flagged_counts

RECENT_ENTRIES = 5


@staff_member_required
def home(request: HttpRequest) -> HttpResponse:
    roles = roles_of(request.user)
    cards = [
        _glance(status) | {"role": roles.get(status.jurisdiction, Role.VIEWER)}
        for status in statuses(permitted_jurisdictions(request.user))
    ]
    return render(request, "valuation/home.html", {"cards": cards, "analyst": Role.ANALYST})


@page()
def overview(request: HttpRequest, jurisdiction: Jurisdiction) -> HttpResponse:
    (status,) = statuses(Jurisdiction.objects.filter(pk=jurisdiction.pk))
    context = _glance(status)
    if run := status.current:
        context["unpriced"] = flagged_counts(run)[UNPRICED]
    if has_role(request, Role.ANALYST):
        context |= progress_of(status.job)
        context["awaiting"] = awaiting_approval(jurisdiction, Override.objects.all()).count()
        context["recent"] = jurisdiction.audit_entries.select_related("parcel")[:RECENT_ENTRIES]
    return render(request, "valuation/overview.html", context)


def _glance(status: Status) -> dict[str, Any]:
    if status.awaits_recount:
        ask_for_recount(jurisdiction=status.jurisdiction)
    if status.job:
        settled(status.job)
    steps, counts = steps_of(status), status.counts
    job, latest = status.job, status.under_way
    shown = {"located": "On the map", "photo": "With a photo", "aerial": "With an aerial chip"}
    return {
        "status": status,
        "run": status.current,
        "ratios": gauges(status.current, status.jurisdiction.ratio_ranges),
        # A rerun keeps the date that the analyst chose, until a freeze ends that revaluation.
        "day": job.options["date"]
        if job and not (status.jurisdiction.valuation_date or (latest and latest.frozen))
        else None,
        "steps": steps,
        "next_step": next_step(steps, status),
        "gaps": in_page_words(status.gaps, {"column": "Further columns"}),
        "coverage": [
            {
                "label": label,
                "count": counts[name],
                "share": counts[name] / (counts["parcels"] or 1),
            }
            for name, label in shown.items()
            if counts["parcels"] or not status.awaits_recount
        ],
    }
