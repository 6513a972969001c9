from typing import Any

from django.core.management.base import CommandParser

from parcels.management.options import add_table_options, table_options
from parcelsight.command import ParcelsightCommand
from parcelsight.summary import Summary


class Command(ParcelsightCommand):
    help = "Import whatever a file or service holds: parcels, a roll, sales, or all three."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "source", help="a file, a folder, or a PostgreSQL, ArcGIS or Socrata address"
        )
        add_table_options(parser)
        parser.add_argument(
            "--condition-scale", metavar="SCALE", help='as in "A=1,2;B=3,4;C=5,6,7"'
        )
        parser.add_argument(
            "--valid-codes",
            metavar="CODES",
            help='the office\'s codes for valid sales, as in "00,Q"',
        )
        parser.add_argument(
            "--keep-personal", action="store_true", help="also store names and mailing addresses"
        )
        parser.add_argument(
            "--roll-year", type=int, metavar="YEAR", help="for a roll that does not name its year"
        )
        parser.add_argument(
            "--confirm", action="store_true", help="store a file that is unlike the stored data"
        )
        parser.add_argument(
            "--dry-run", action="store_true", help="show the result and store nothing"
        )

    def run(self, **options: Any) -> Summary:
        from parcels.services.importing.source import ImportOptions, import_source

        settings = ImportOptions(
            *table_options(options),
            condition_scale=options["condition_scale"],
            roll_year=options["roll_year"],
            confirm=options["confirm"],
            keep_personal=options["keep_personal"],
            dry_run=options["dry_run"],
        )
        return import_source(
            source=options["source"], slug=options["jurisdiction"], options=settings
        )
