"""The base of every command: the database, progress bars, the summary and error messages."""

import json
import sys
from argparse import ArgumentTypeError
from contextlib import nullcontext
from datetime import date
from typing import Any

from django.core.management.base import BaseCommand, CommandParser
from django.core.serializers.json import DjangoJSONEncoder

from parcelsight.database.schema import using_database
from parcelsight.failures import plain_failures
from parcelsight.progress import showing_progress
from parcelsight.summary import Summary, print_summary


class ParcelsightCommand(BaseCommand):
    """Subclasses import their services inside `run`, so that `--help` answers at once."""

    works_alone = False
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
        database = using_database(self.works_alone) if self.needs_database(options) else None
        with plain_failures(), showing_progress(), database or nullcontext():
            summary = self.run(**options)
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
