"""The base of every command: the database, progress bars, the summary and error messages."""

import json
import sys
from argparse import ArgumentTypeError
from datetime import date
from typing import Any

from django.core.management.base import BaseCommand, CommandParser
from django.core.serializers.json import DjangoJSONEncoder
from django.db import OperationalError

from parcelsight.database.schema import bring_up_database
from parcelsight.errors import InputError, SetupError
from parcelsight.progress import showing_progress
from parcelsight.summary import Summary, print_summary


class ParcelsightCommand(BaseCommand):
    """Subclasses import their services inside `run`, so that `--help` answers at once."""

    requires_system_checks: list[str] = []
    suppressed_base_arguments = {
        "--version",
        "--verbosity",
        "--settings",
        "--pythonpath",
        "--traceback",
        "--no-color",
        "--force-color",
    }

    def create_parser(self, prog_name: str, subcommand: str, **kwargs: Any) -> CommandParser:
        parser = super().create_parser(prog_name, subcommand, **kwargs)
        parser.add_argument(
            "--jurisdiction", metavar="SLUG", help="optional while there is at most one"
        )
        parser.add_argument("--json", action="store_true", help="print the summary as JSON")
        return parser

    def handle(self, *args: Any, **options: Any) -> None:
        try:
            with showing_progress():
                if self.needs_database(options):
                    bring_up_database()
                summary = self.run(**options)
        except OperationalError as error:
            raise SetupError(f"The database failed: {' '.join(str(error).split())}") from error
        except OSError as error:
            raise InputError(str(error)) from error
        if options["json"]:
            self.stdout.write(json.dumps(summary, cls=DjangoJSONEncoder, allow_nan=False))
        else:
            self.show(summary)
        sys.stdout.flush()

    def needs_database(self, options: dict[str, Any]) -> bool:
        return True

    def run(self, **options: Any) -> Summary:
        raise NotImplementedError

    def show(self, summary: Summary) -> None:
        print_summary(summary, self.stdout._out)


def iso_date(text: str) -> date:
    try:
        return date.fromisoformat(text)
    except ValueError as error:
        raise ArgumentTypeError(f"{text!r} is not a date. Write it as 2024-12-31.") from error


def add_seed_option(parser: CommandParser) -> None:
    def seed(text: str) -> int:
        if not 0 <= int(text) < 2**31:
            raise ValueError
        return int(text)

    parser.add_argument(
        "--seed", type=seed, default=0, help="same data and seed, same result (default: 0)"
    )
