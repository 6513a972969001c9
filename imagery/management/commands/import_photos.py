from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from parcels.management.options import DATE_ORDERS
from parcels.services.jurisdictions import find_jurisdiction
from parcelsight.command import ParcelsightCommand
from parcelsight.summary import Summary


class Command(ParcelsightCommand):
    help = "Import facade photos, matched to parcels by id, by address, by GPS or by a manifest."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("folder", type=Path, help="a folder, which may hold others, or a zip")
        parser.add_argument(
            "--manifest", metavar="CSV", help="columns file, id and optionally grade, taken"
        )
        parser.add_argument(
            "--date-order", choices=DATE_ORDERS, help="when the manifest's dates do not show it"
        )
        parser.add_argument("--dry-run", action="store_true", help="only list where each would go")

    def run(self, **options: Any) -> Summary:
        from imagery.services.folders import import_photos

        return import_photos(
            jurisdiction=find_jurisdiction(options["jurisdiction"]),
            folder=options["folder"],
            manifest=options["manifest"],
            date_order=options["date_order"],
            dry_run=options["dry_run"],
        )
