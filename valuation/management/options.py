"""Options that several valuation commands share."""

from argparse import ArgumentTypeError
from datetime import date
from typing import Any

from django.core.management.base import CommandParser

from parcels.models.jurisdiction import is_plausible_valuation_date
from parcels.services.jurisdictions import find_jurisdiction
from parcelsight.command import ParcelsightCommand, iso_date
from valuation.models import Run
from valuation.services.runs.reader import RunReader


class RunCommand(ParcelsightCommand):
    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("number", metavar="NUMBER", type=int, help="the run's number")

    def named_run(self, options: dict[str, Any]) -> Run:
        jurisdiction = find_jurisdiction(options["jurisdiction"])
        return RunReader.open(jurisdiction, options["number"]).required_run


def add_date_option(parser: CommandParser) -> None:
    def valuation_date(text: str) -> date:
        day = iso_date(text)
        if not is_plausible_valuation_date(day):
            raise ArgumentTypeError(f"{text} is too far from today to be a valuation date.")
        return day

    parser.add_argument(
        "--date",
        type=valuation_date,
        help="the valuation date (default: the setting, else that of the latest valid sale)",
    )
