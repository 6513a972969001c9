"""A freeze as a job, for a run too large to freeze while its admin waits."""

from parcels.services.audit import Actor
from parcelsight.progress import stage
from parcelsight.summary import Summary
from valuation.models import Job, Run
from valuation.services.publishing import freeze_run


def freeze_job(run: Run, actor: Actor) -> Job:
    return Job(jurisdiction=run.jurisdiction, kind=Job.Kind.FREEZE, actor=str(actor), run=run)


def do_freeze(job: Job) -> Summary:
    assert job.run
    with stage("Keeping each parcel’s address, sales and pictures"):
        freeze_run(run=job.run, actor=job.actor)
    return {}
