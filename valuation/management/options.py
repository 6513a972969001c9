"""Options that several valuation commands share."""

from argparse import ArgumentTypeError
from datetime import date

from django.core.management.base import CommandParser

from parcelsight.command import iso_date
from valuation.services.runs import is_plausible_valuation_date


def add_date_option(parser: CommandParser) -> None:
    def valuation_date(text: str) -> date:
        day = iso_date(text)
        if not is_plausible_valuation_date(day):
            raise ArgumentTypeError(f"{text} is too far from today to be a valuation date.")
        return day

    parser.add_argument(
        "--date",
        type=valuation_date,
        help="the valuation date (default: that of the latest valid sale)",
    )
