"""The process of one background job: `python -m valuation.worker JOB`."""

import sys

import django

from parcelsight.cli import prepare_process


def main() -> None:
    prepare_process()
    django.setup()
    from parcelsight.database.schema import using_database
    from valuation.models import Job
    from valuation.services.export_jobs import write_export
    from valuation.services.jobs import work_on
    from valuation.services.revaluation_jobs import do_revaluation

    with using_database():
        job = Job.objects.get(pk=sys.argv[1], state=Job.State.RUNNING)
        work_on(job=job, work=write_export if job.kind == Job.Kind.EXPORT else do_revaluation)


if __name__ == "__main__":
    main()
