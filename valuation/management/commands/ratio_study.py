from typing import Any

from django.core.management.base import CommandParser

from parcels.management.options import DECIMAL_MARKS, add_reading_options
from parcels.models.jurisdiction import usual_ratio_ranges
from parcels.services.jurisdictions import find_jurisdiction
from parcelsight.command import ParcelsightCommand, iso_date
from parcelsight.errors import InputError
from parcelsight.summary import Summary
from valuation.services.ratio_study.current import report_study
from valuation.services.runs.reader import RunReader


class Command(ParcelsightCommand):
    help = "Study the ratios of values to sale prices, in the current run or in any table."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "file", nargs="?", help="a table with the columns estimate and sale_price"
        )
        parser.add_argument(
            "--column",
            action="append",
            default=[],
            metavar="ROLE=NAME",
            help="the file's estimate or sale_price",
        )
        parser.add_argument(
            "--by",
            action="append",
            default=[],
            metavar="COLUMN",
            help="a column of the file to group by",
        )
        add_reading_options(parser)

        parser.add_argument(
            "--since",
            type=iso_date,
            metavar="DATE",
            help="for a run, the first day of sales (default: as in training)",
        )

    def needs_database(self, options: dict[str, Any]) -> bool:
        return not options["file"] or bool(options["jurisdiction"])

    def run(self, **options: Any) -> Summary:
        return self._of_file(options) if options["file"] else self._of_run(options)

    def show(self, summary: Summary) -> None:
        from valuation.core.ratio_study.tables import readable_study

        super().show(readable_study(summary))

    def _of_file(self, options: dict[str, Any]) -> Summary:
        from parcels.core.sources import read_source
        from parcels.core.table import ReadOptions
        from valuation.core.ratio_study.of_file import study_table

        if options["since"]:
            raise InputError("--since is for the study of a run, not of a file.")
        slug = options["jurisdiction"]
        ranges = find_jurisdiction(slug).ratio_ranges if slug else usual_ratio_ranges()
        table = read_source(options["file"], ReadOptions(options["layer"], options["encoding"]))
        return study_table(
            table, options["column"], options["by"], DECIMAL_MARKS.get(options["decimal"]), ranges
        )

    def _of_run(self, options: dict[str, Any]) -> Summary:
        if options["column"] or options["by"]:
            raise InputError("--column and --by are for the study of a file. Name one.")
        reader = RunReader.open(find_jurisdiction(options["jurisdiction"]))
        return report_study(reader=reader, since=options["since"])
