"""Every jurisdiction at a glance, and the overview of one."""

from typing import Any

from django.contrib.admin.views.decorators import staff_member_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from parcels.models import Jurisdiction, Role
from parcels.pages import page
from parcels.pages.guard import has_role
from parcels.services.access import permitted_jurisdictions, roles_of
from valuation.pages.gauges import gauges
from valuation.pages.jobs import progress_of
from valuation.pages.steps import steps_of
from valuation.services.recount_jobs import ask_for_recount
from valuation.services.reviewing import UNPRICED, flagged_counts
from valuation.services.standing import Standing, standings

RECENT_ENTRIES = 5


@staff_member_required
def home(request: HttpRequest) -> HttpResponse:
    roles = roles_of(request.user)
    cards = [
        _glance(standing) | {"role": roles.get(standing.jurisdiction, Role.VIEWER)}
        for standing in standings(permitted_jurisdictions(request.user))
    ]
    return render(request, "valuation/home.html", {"cards": cards, "analyst": Role.ANALYST})


@page()
def overview(request: HttpRequest, jurisdiction: Jurisdiction) -> HttpResponse:
    (standing,) = standings(Jurisdiction.objects.filter(pk=jurisdiction.pk))
    context = _glance(standing)
    if run := standing.current:
        context["unpriced"] = flagged_counts(run)[UNPRICED]
    if has_role(request, Role.ANALYST):
        context |= progress_of(standing.job)
        context["recent"] = jurisdiction.audit_entries.select_related("parcel")[:RECENT_ENTRIES]
    return render(request, "valuation/overview.html", context)


def _glance(standing: Standing) -> dict[str, Any]:
    if standing.awaits_recount:
        ask_for_recount(jurisdiction=standing.jurisdiction)
    steps, counts = steps_of(standing), standing.counts
    job, latest = standing.job, standing.latest
    shown = {"located": "On the map", "photo": "With a photo", "aerial": "With an aerial chip"}
    return {
        "standing": standing,
        "run": standing.current,
        "ratios": gauges(standing.current, standing.jurisdiction.ratio_ranges),
        # A rerun keeps the date that the analyst chose, until a freeze ends that revaluation.
        "day": job.options["date"] if job and not (latest and latest.frozen) else None,
        "steps": steps,
        "next_step": next((step for step in steps if not step.is_done), None),
        "coverage": [
            {
                "label": label,
                "count": counts[name],
                "share": counts[name] / (counts["parcels"] or 1),
            }
            for name, label in shown.items()
            if counts["parcels"] or not standing.awaits_recount
        ],
    }
