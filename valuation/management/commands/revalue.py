from typing import Any

from django.core.management.base import CommandParser

from parcels.services.jurisdictions import find_jurisdiction
from parcelsight.command import ParcelsightCommand, add_seed_option
from parcelsight.summary import Summary
from valuation.management.options import add_date_option
from valuation.management.roll_output import with_readable_roll


class Command(ParcelsightCommand):
    help = "Encode pictures, train every model that the data supports, and write a run."

    def add_arguments(self, parser: CommandParser) -> None:
        add_date_option(parser)
        add_seed_option(parser)

    def run(self, **options: Any) -> Summary:
        from valuation.services.jobs.revaluation import revaluation_job
        from valuation.services.jobs.runner import run_job_here

        jurisdiction = find_jurisdiction(options["jurisdiction"])
        job = revaluation_job(jurisdiction, None, options["date"], options["seed"])
        return run_job_here(job=job)

    def show(self, summary: Summary) -> None:
        super().show(summary | {"estimate": with_readable_roll(summary["estimate"])})
