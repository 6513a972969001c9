"""A job that brings a large jurisdiction's counts up to date, and the ratio study of a run."""

from contextlib import suppress
from datetime import timedelta

from django.utils import timezone

from parcels.models import Jurisdiction
from parcelsight.summary import Summary
from valuation.models import Job, Run
from valuation.services.jobs.runner import BusyError, start_job
from valuation.services.overview import parcel_counts
from valuation.services.ratio_study.current import latest_study
from valuation.services.runs.reader import RunReader

REST_AFTER_FAILURE = timedelta(minutes=10)


def ask_for_recount(*, jurisdiction: Jurisdiction, run: Run | None = None) -> None:
    """Does nothing while one is running, or has just failed."""
    failed = jurisdiction.jobs.filter(kind=Job.Kind.RECOUNT, state=Job.State.FAILED)
    if not failed.filter(ended__gt=timezone.now() - REST_AFTER_FAILURE).exists():
        with suppress(BusyError):
            start_job(job=Job(jurisdiction=jurisdiction, kind=Job.Kind.RECOUNT, run=run))


def do_recount(job: Job) -> Summary:
    parcel_counts(job.jurisdiction, patient=True)
    if job.run:
        latest_study(RunReader.open(job.jurisdiction, job.run_id), patient=True)
    return {}
