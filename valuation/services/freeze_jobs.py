"""A freeze as a job, for a run too large to freeze while its admin waits."""

from typing import Any

from parcelsight.progress import stage
from parcelsight.summary import Summary
from valuation.models import Job, Run
from valuation.services.runs import freeze_run


def freeze_job(run: Run, user: Any) -> Job:
    return Job(jurisdiction=run.jurisdiction, kind=Job.Kind.FREEZE, actor=str(user), run=run)


def do_freeze(job: Job) -> Summary:
    assert job.run
    with stage("Keeping each parcel’s address, sales and pictures"):
        freeze_run(run=job.run, user=job.actor)
    return {}
