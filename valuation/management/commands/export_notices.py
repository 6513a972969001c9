from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from parcels.services.jurisdictions import find_jurisdiction
from parcelsight.command import ParcelsightCommand
from parcelsight.summary import Summary
from valuation.services.runs.reader import RunReader


class Command(ParcelsightCommand):
    help = "Write a notice of the old and the new value for each parcel of the current run."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("path", metavar="OUT", type=Path, help="a .pdf file")
        parser.add_argument("--part", type=int, help="which 50,000 notices, in a large office")

    def run(self, **options: Any) -> Summary:
        from valuation.services.runs.notices import export_notices

        reader = RunReader.open(find_jurisdiction(options["jurisdiction"]))
        return export_notices(reader=reader, path=options["path"], part=options["part"])
