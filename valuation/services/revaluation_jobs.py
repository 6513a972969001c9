"""A revaluation as a job, whether a page or the command starts it."""

from datetime import date
from typing import Any

from parcels.models import Jurisdiction
from parcelsight.progress import stage
from parcelsight.summary import Summary
from valuation.models import Job
from valuation.services.jobs import audit
from valuation.services.standing import standings

STEPS = {
    "extract_features": "Encode the pictures",
    "train_condition": "Learn condition from photos",
    "train_price": "Learn prices from sales",
    "train_discount": "Fit the discount",
    "estimate": "Value every parcel",
}


def revaluation_job(
    jurisdiction: Jurisdiction, user: Any, valuation_date: date | None, seed: int = 0
) -> Job:
    options = {"date": valuation_date and valuation_date.isoformat(), "seed": seed}
    return Job(
        jurisdiction=jurisdiction, kind=Job.Kind.REVALUATION, actor=str(user or ""), options=options
    )


def do_revaluation(job: Job) -> Summary:
    audit(job, "Started a revaluation.")
    from valuation.services.revaluing import revalue

    day = job.options["date"] and date.fromisoformat(job.options["date"])
    summary = revalue(jurisdiction=job.jurisdiction, valuation_date=day, seed=job.options["seed"])
    run = job.run = job.jurisdiction.runs.get(pk=summary["estimate"]["run"])
    audit(job, f"The revaluation wrote run {run.pk}, as of {run.valuation_date}.")
    if job.actor:
        with stage(STEPS["estimate"]), stage("Preparing the pages"):
            standings(Jurisdiction.objects.filter(pk=run.jurisdiction_id), patient=True)
    return summary
