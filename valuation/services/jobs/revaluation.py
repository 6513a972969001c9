"""A revaluation as a job, whether a page or the command starts it."""

from datetime import date

from parcels.models import Jurisdiction
from parcels.services.audit import Actor
from parcelsight.progress import stage
from parcelsight.summary import Summary
from valuation.models import Job
from valuation.services.estimation.steps import STEPS
from valuation.services.jobs.runner import audit
from valuation.services.overview import parcel_counts


def revaluation_job(
    jurisdiction: Jurisdiction, actor: Actor, valuation_date: date | None, seed: int = 0
) -> Job:
    options = {"date": valuation_date and valuation_date.isoformat(), "seed": seed}
    return Job(
        jurisdiction=jurisdiction,
        kind=Job.Kind.REVALUATION,
        actor=str(actor or ""),
        options=options,
    )


def do_revaluation(job: Job) -> Summary:
    audit(job, "Started a revaluation.")
    from valuation.services.estimation.revalue import revalue

    day = job.options["date"] and date.fromisoformat(job.options["date"])
    summary = revalue(jurisdiction=job.jurisdiction, valuation_date=day, seed=job.options["seed"])
    run = job.run = job.jurisdiction.runs.get(pk=summary["estimate"]["run"])
    audit(job, f"The revaluation wrote run {run.pk}, as of {run.valuation_date}.")
    if job.actor:
        with stage(STEPS["estimate"]), stage("Preparing the pages"):
            parcel_counts(job.jurisdiction, patient=True)
    return summary
