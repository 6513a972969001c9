"""The process of one background job: `python -m valuation.worker JOB`."""

import sys

import django

from parcelsight.cli import prepare_process


def main() -> None:
    prepare_process()
    django.setup()
    from parcelsight.database.schema import using_database
    from valuation.admin.imports import do_import
    from valuation.models import Job
    from valuation.services.export_jobs import write_export
    from valuation.services.freeze_jobs import do_freeze
    from valuation.services.jobs import Work, work_on
    from valuation.services.recount_jobs import do_recount
    from valuation.services.revaluation_jobs import do_revaluation

    works: dict[str, Work] = {
        Job.Kind.REVALUATION: do_revaluation,
        Job.Kind.EXPORT: write_export,
        Job.Kind.FREEZE: do_freeze,
        Job.Kind.IMPORT: do_import,
        Job.Kind.RECOUNT: do_recount,
    }
    with using_database():
        job = Job.objects.get(pk=sys.argv[1], state=Job.State.RUNNING)
        work_on(job=job, work=works[job.kind])


if __name__ == "__main__":
    main()
