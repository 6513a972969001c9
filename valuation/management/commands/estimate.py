from typing import Any

from django.core.management.base import CommandParser

from parcels.services.jurisdictions import find_jurisdiction
from parcelsight.command import ParcelsightCommand
from parcelsight.summary import Summary
from valuation.management.options import add_date_option
from valuation.management.roll_output import with_readable_roll


class Command(ParcelsightCommand):
    help = "Write a run: a condition, price and discount for every parcel, by the latest models."

    def add_arguments(self, parser: CommandParser) -> None:
        add_date_option(parser)
        parser.add_argument(
            "--anew",
            action="store_true",
            help="Value every parcel again. By default, an unchanged one keeps its estimate.",
        )

    def run(self, **options: Any) -> Summary:
        from valuation.services.estimation.estimate import estimate

        jurisdiction = find_jurisdiction(options["jurisdiction"])
        return estimate(
            jurisdiction=jurisdiction,
            valuation_date=options["date"],
            anew=options["anew"],
            is_audited=True,
        )

    def show(self, summary: Summary) -> None:
        super().show(with_readable_roll(summary))
