from typing import Any

from django.core.management.base import CommandParser

from parcels.services.jurisdictions import find_jurisdiction
from parcelsight.command import ParcelsightCommand, iso_date
from parcelsight.summary import Summary


class Command(ParcelsightCommand):
    help = "Cut an aerial chip for each parcel from an orthophoto."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("source", help="a GeoTIFF, or a folder of them")
        parser.add_argument(
            "--metres", type=float, default=60, help="width on the ground (default: 60)"
        )
        parser.add_argument(
            "--pixels", type=int, default=224, help="width in pixels (default: 224)"
        )
        parser.add_argument("--taken", type=iso_date, metavar="DATE", help="the day of the flight")

    def run(self, **options: Any) -> Summary:
        from imagery.services.chips import fetch_tiles

        settings = {name: options[name] for name in ("source", "metres", "pixels", "taken")}
        return fetch_tiles(jurisdiction=find_jurisdiction(options["jurisdiction"]), **settings)
