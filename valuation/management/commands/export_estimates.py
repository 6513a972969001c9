from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from parcels.services.jurisdictions import find_jurisdiction
from parcelsight.command import ParcelsightCommand
from parcelsight.summary import Summary
from valuation.services.runs.reader import RunReader


class Command(ParcelsightCommand):
    help = "Write the current run to a file."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "path", metavar="OUT", type=Path, help=".csv, .tsv, .xlsx, .gpkg, .geojson or .parquet"
        )

    def run(self, **options: Any) -> Summary:
        from valuation.services.runs.export import export_estimates

        reader = RunReader.open(find_jurisdiction(options["jurisdiction"]))
        return export_estimates(reader=reader, path=options["path"])
