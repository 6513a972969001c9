"""The list of runs, and one run with its ratio study and what an admin can do with it."""

from typing import Any

from django.db.models import F
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from parcels.models import Jurisdiction, Role
from parcels.models.jurisdiction import RATIO_MEASURES
from parcels.pages import page
from parcels.pages.actions import act
from parcelsight.errors import InputError
from parcelsight.paging import page_of
from valuation.models import Job, Run
from valuation.pages.exports import exports_of
from valuation.pages.gauges import gauges, groups
from valuation.pages.jobs import progress_of
from valuation.pages.lookups import find_run, runs_for
from valuation.services.comparing import usual_baseline
from valuation.services.freeze_jobs import freeze_job
from valuation.services.jobs import settled, start_job
from valuation.services.overrides import regrades_since
from valuation.services.remembering import is_large
from valuation.services.runs import current_run, freeze_run, publish_run

_LISTED_MEASURES = ("median_ratio", "cod", "prd")


@page()
def run_list(request: HttpRequest, jurisdiction: Jurisdiction) -> HttpResponse:
    runs = runs_for(request, jurisdiction).annotate(
        **{name: F(f"study__summary__{name}") for name in _LISTED_MEASURES}
    )
    context = {"rows": page_of(request, runs, "-id"), "current": current_run(jurisdiction)}
    return render(request, "valuation/runs/list.html", context)


@page(to_post=Role.ADMIN)
def run_page(request: HttpRequest, jurisdiction: Jurisdiction, run: int) -> HttpResponse:
    shown = find_run(request, jurisdiction, run)
    if request.method == "POST":
        return act(request, lambda: _release(request, shown))
    ratios = gauges(shown, jurisdiction.ratio_ranges)
    context = {
        "run": shown,
        "current": current_run(jurisdiction),
        "baseline": usual_baseline(shown),
        "ratios": ratios,
        "measures": RATIO_MEASURES.values(),
        "groups": groups(ratios["study"], jurisdiction.ratio_ranges) if "study" in ratios else {},
        "regrades": 0 if shown.frozen else regrades_since(shown),
        "freezing": None if shown.frozen else _freezing(shown),
        **exports_of(shown),
    }
    return render(request, "valuation/runs/run.html", context)


def _freezing(run: Run) -> dict[str, Any] | None:
    job = run.jobs.filter(kind=Job.Kind.FREEZE).first()
    return progress_of(settled(job)) if job else None


def _release(request: HttpRequest, run: Run) -> str | None:
    match request.POST.get("action"):
        case "publish":
            publish_run(run=run, user=request.user)
            return f"{run} is now what the map, the API and exports show."
        case "freeze" if is_large(run.jurisdiction):
            start_job(job=freeze_job(run, request.user))
            return None
        case "freeze":
            freeze_run(run=run, user=request.user)
            return f"{run} is frozen."
    raise InputError("Choose to publish or to freeze the run.")
