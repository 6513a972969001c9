from typing import Any

from django.core.management.base import CommandParser

from parcels.services.jurisdictions import find_jurisdiction
from parcelsight.command import ParcelsightCommand, add_seed_option
from parcelsight.summary import Summary
from valuation.management.options import add_date_option


class Command(ParcelsightCommand):
    help = "Encode pictures, train every model that the data supports, and write a run."

    def add_arguments(self, parser: CommandParser) -> None:
        add_date_option(parser)
        add_seed_option(parser)

    def run(self, **options: Any) -> Summary:
        from valuation.services.revaluing import revalue

        jurisdiction = find_jurisdiction(options["jurisdiction"])
        return revalue(
            jurisdiction=jurisdiction, valuation_date=options["date"], seed=options["seed"]
        )
