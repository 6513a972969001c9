from typing import Any

from django.core.management.base import CommandParser

from parcels.services.jurisdictions import find_jurisdiction
from parcelsight.command import ParcelsightCommand, add_seed_option
from parcelsight.summary import Summary
from valuation.management.options import add_date_option
from valuation.models import Basis


class Command(ParcelsightCommand):
    help = "Learn what age and condition take from a building's value, and write a report."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--basis",
            choices=Basis.values,
            help="(default: cost where the roll supports it, else market)",
        )
        add_date_option(parser)
        add_seed_option(parser)

    def run(self, **options: Any) -> Summary:
        from valuation.services.training.discount import train_discount

        jurisdiction = find_jurisdiction(options["jurisdiction"])
        return train_discount(
            jurisdiction=jurisdiction,
            basis=options["basis"],
            valuation_date=options["date"],
            seed=options["seed"],
        )
