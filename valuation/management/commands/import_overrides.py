from typing import Any

from django.core.management.base import CommandParser

from parcels.management.options import DECIMAL_MARKS, add_reading_options
from parcels.services.jurisdictions import find_jurisdiction
from parcelsight.command import ParcelsightCommand
from parcelsight.errors import InputError
from parcelsight.summary import Summary
from valuation.services.review.override_imports import import_overrides, undo_override_import


class Command(ParcelsightCommand):
    help = "Override prices or conditions from a table, as one step that can be taken back."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "source", metavar="FILE", nargs="?", help="with id, reason, and price or condition"
        )
        parser.add_argument("--undo", action="store_true", help="take back the latest such file")
        add_reading_options(parser)

    def run(self, **options: Any) -> Summary:
        from parcels.core.table import ReadOptions

        jurisdiction = find_jurisdiction(options["jurisdiction"])
        if options["undo"] == bool(options["source"]):
            raise InputError("Name a file, or give --undo alone.")
        if options["undo"]:
            return undo_override_import(jurisdiction=jurisdiction)
        return import_overrides(
            jurisdiction=jurisdiction,
            source=options["source"],
            read=ReadOptions(options["layer"], options["encoding"]),
            decimal=DECIMAL_MARKS.get(options["decimal"]),
        )
