"""The process of one background job: `python -m valuation.worker JOB`."""

import sys

import django

from parcelsight.cli import prepare_process


def main() -> None:
    prepare_process()
    django.setup()
    from parcelsight.database.schema import using_database
    from valuation.models import Job
    from valuation.services.jobs.runner import work_on

    with using_database():
        work_on(job=Job.objects.get(pk=sys.argv[1], state=Job.State.RUNNING))


if __name__ == "__main__":
    main()
