from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from parcels.services.jurisdictions import find_jurisdiction
from parcelsight.command import ParcelsightCommand
from parcelsight.summary import Summary
from valuation.services.runs.reader import RunReader


class Command(ParcelsightCommand):
    help = "Write each sale with its validity, time-adjusted price, value and ratio."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("path", metavar="OUT", type=Path, help=".csv, .tsv, .xlsx or .parquet")

    def run(self, **options: Any) -> Summary:
        from valuation.services.ratio_study.sales_export import export_sales

        reader = RunReader.open(find_jurisdiction(options["jurisdiction"]))
        return export_sales(reader=reader, path=options["path"])
