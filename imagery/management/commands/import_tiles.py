from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from parcels.services.jurisdictions import find_jurisdiction
from parcelsight.command import ParcelsightCommand, iso_date
from parcelsight.summary import Summary


class Command(ParcelsightCommand):
    help = "Import ready-made aerial chips, named by parcel id."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("folder", type=Path, help="a folder or a zip")
        parser.add_argument("--taken", type=iso_date, metavar="DATE", help="the day of the flight")
        parser.add_argument(
            "--metres", type=float, help="their width on the ground, to tell scales apart"
        )

    def run(self, **options: Any) -> Summary:
        from imagery.services.folders import import_tiles

        jurisdiction = find_jurisdiction(options["jurisdiction"])
        return import_tiles(
            jurisdiction=jurisdiction,
            folder=options["folder"],
            taken=options["taken"],
            metres=options["metres"],
        )
