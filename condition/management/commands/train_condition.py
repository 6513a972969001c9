from typing import Any

from django.core.management.base import CommandParser

from parcels.services.jurisdictions import find_jurisdiction
from parcelsight.command import ParcelsightCommand, add_seed_option
from parcelsight.summary import Summary


class Command(ParcelsightCommand):
    help = "Learn condition from graded photos, score it on unseen buildings and write a report."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--method", default="linear", help="(default: linear)")
        add_seed_option(parser)

    def run(self, **options: Any) -> Summary:
        from condition.services.training import train_condition

        jurisdiction = find_jurisdiction(options["jurisdiction"])
        return train_condition(
            jurisdiction=jurisdiction, method=options["method"], seed=options["seed"]
        )
