"""Options that several commands share."""

from django.core.management.base import CommandParser


def add_scheduler_option(parser: CommandParser) -> None:
    parser.add_argument(
        "--scheduler", metavar="ADDRESS", help="encode on a Dask cluster, as in tcp://HOST:8786"
    )
