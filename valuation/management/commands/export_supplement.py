from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from parcels.services.jurisdictions import find_jurisdiction
from parcelsight.command import ParcelsightCommand
from parcelsight.summary import Summary
from valuation.services.runs.reader import RunReader


class Command(ParcelsightCommand):
    help = "Write the values of a frozen run that appeals have corrected."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("path", metavar="OUT", type=Path, help=".csv, .tsv or .xlsx")
        parser.add_argument("--run", type=int, metavar="NUMBER", help="default: the published one")

    def run(self, **options: Any) -> Summary:
        from valuation.services.review.supplement import export_supplement

        reader = RunReader.open(find_jurisdiction(options["jurisdiction"]), options["run"])
        return export_supplement(reader=reader, path=options["path"])
