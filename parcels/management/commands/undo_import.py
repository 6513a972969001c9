from typing import Any

from django.core.management.base import CommandParser

from parcels.services.jurisdictions import find_jurisdiction
from parcelsight.command import ParcelsightCommand
from parcelsight.summary import Summary


class Command(ParcelsightCommand):
    help = "Take back the latest import of data or pictures that still stands."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "number", nargs="?", type=int, help="refuse unless the latest has this number"
        )

    def run(self, **options: Any) -> Summary:
        from parcels.services.importing.undo import undo_import

        jurisdiction = find_jurisdiction(options["jurisdiction"])
        return undo_import(jurisdiction=jurisdiction, number=options["number"])
