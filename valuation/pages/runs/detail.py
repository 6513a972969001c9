"""The list of runs, and one run with its ratio study and what an admin can do with it."""

from typing import Any

from django.db.models.functions import Coalesce
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone

from parcels.models import Role
from parcels.models.jurisdiction import RATIO_MEASURES
from parcels.pages.actions import act, cleaned
from parcels.pages.versions import States, unchanged, versions_field
from parcelsight.errors import InputError
from parcelsight.paging import page_of
from valuation.core.runs.roll_summary import first_new_year, largest_shifts
from valuation.models import Job, Override, Run
from valuation.pages.jobs import progress_of
from valuation.pages.lookups import page_of_run
from valuation.pages.review.overrides import SeenForm
from valuation.pages.runs.exports import exports_of
from valuation.pages.runs.gauges import gauges, groups
from valuation.services.jobs.freeze import freeze_job
from valuation.services.jobs.runner import settled, start_job
from valuation.services.publishing import cautions, freeze_run, publish_run
from valuation.services.runs.cache import is_large
from valuation.services.runs.comparison import usual_baseline
from valuation.services.runs.reader import RunReader
from valuation.services.runs.roll_summary import roll_summary

_LISTED_MEASURES = ("median_ratio", "cod", "prd")


@page_of_run()
def run_list(request: HttpRequest, reader: RunReader) -> HttpResponse:
    runs = reader.runs().annotate(
        **{
            name: Coalesce(f"frozen_study__summary__{name}", f"study__summary__{name}")
            for name in _LISTED_MEASURES
        }
    )
    context = {"rows": page_of(request, runs, "-id"), "current": reader.at(None).run}
    return render(request, "valuation/runs/list.html", context)


@page_of_run(to_post=Role.ADMIN)
def run_page(request: HttpRequest, reader: RunReader) -> HttpResponse:
    jurisdiction, shown = reader.jurisdiction, reader.required_run
    if request.method == "POST":
        return act(request, lambda: _release(request, shown))
    ratios = gauges(shown, jurisdiction.ratio_ranges)
    context = {
        "run": shown,
        "current": reader.at(None).run,
        "baseline": usual_baseline(reader),
        "versions": versions_field(_states(shown)),
        "ratios": ratios,
        "roll": (roll := roll_summary(reader)),
        "first_new_year": first_new_year(shown.valuation_date.year),
        "shifts": largest_shifts(roll),
        "cautions": cautions(shown, roll) if reader.is_analyst and not shown.published else [],
        "measures": RATIO_MEASURES.values(),
        "groups": groups(ratios["study"], jurisdiction.ratio_ranges) if "study" in ratios else {},
        **({} if shown.frozen or not reader.is_analyst else _before_release(reader)),
        **exports_of(reader),
    }
    return render(request, "valuation/runs/run.html", context)


def _before_release(reader: RunReader) -> dict[str, Any]:
    """What an admin should know before publishing or freezing the run."""
    seen, job = timezone.now(), reader.required_run.jobs.filter(kind=Job.Kind.FREEZE).first()
    regraded = Override.objects.exclude(condition="").values("parcel")
    outdated = reader.parcels(details=False).filter(pk__in=regraded, in_run=True, awaits_rerun=True)
    return {
        "seen": seen.isoformat(),
        "pending": Override.objects.within(reader.jurisdiction).pending().count(),
        "regrades": outdated.count(),
        "freezing": job and progress_of(settled(job)),
    }


def _states(run: Run) -> States:
    published = run.jurisdiction.runs.filter(published=True).first()
    return {"published": f"{published or 'No run'} is now published."}


def _release(request: HttpRequest, run: Run) -> str | None:
    match request.POST.get("action"):
        case "publish":
            with unchanged(request, "run", lambda: _states(run)):
                publish_run(run=run, actor=request.user, **cleaned(SeenForm(request.POST)))
            return f"{run} is now what the map, the API and exports show."
        case "freeze" if is_large(run.jurisdiction):
            with unchanged(request, "run", lambda: _states(run)):
                job = freeze_job(run, request.user)
            start_job(job=job)
            return None
        case "freeze":
            with unchanged(request, "run", lambda: _states(run)):
                freeze_run(run=run, actor=request.user)
            return f"{run} is frozen."
    raise InputError("Choose to publish or to freeze the run.")
