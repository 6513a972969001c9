"""The options that say how to read a table, shared by every command that reads one."""

from typing import TYPE_CHECKING, Any

from django.core.management.base import CommandParser

if TYPE_CHECKING:
    from parcels.core.mapping import Mapping
    from parcels.core.table import ReadOptions

DECIMAL_MARKS = {"point": ".", "comma": ","}
DATE_ORDERS = {
    "mdy": "month, day, year",
    "dmy": "day, month, year",
    "ymd": "year, month, day",
    "ym": "year and month, as 201405",
    "days": "a spreadsheet's day count",
}


def add_table_options(parser: CommandParser) -> None:
    parser.add_argument(
        "--column",
        action="append",
        default=[],
        metavar="ROLE=NAME",
        help="the column that plays a role; A+B joins columns, A+B|A tries keys in turn, "
        "and an empty NAME leaves the role unplayed",
    )
    parser.add_argument("--crs", help="the coordinate system, such as EPSG:2263")
    parser.add_argument("--date-order", choices=DATE_ORDERS, help="when the dates do not show it")
    add_reading_options(parser)


def add_reading_options(parser: CommandParser) -> None:
    parser.add_argument("--layer", help="the layer, sheet, table or zip member to read")
    parser.add_argument("--encoding", help="for text that is not UTF-8, UTF-16 or Windows-1252")
    parser.add_argument("--decimal", choices=DECIMAL_MARKS, help="when the numbers do not show it")


def table_options(options: dict[str, Any]) -> "tuple[ReadOptions, Mapping]":
    from parcels.core.mapping import Mapping, parse_column_options
    from parcels.core.table import ReadOptions

    codes = (options.get("valid_codes") or "").split(",")
    mapping = Mapping(
        columns=parse_column_options(options["column"]),
        crs=options["crs"] or None,
        date_order=options["date_order"] or None,
        decimal=DECIMAL_MARKS.get(options["decimal"]),
        valid_codes=[code.strip() for code in codes if code.strip()],
    )
    return ReadOptions(options["layer"] or None, options["encoding"] or None), mapping
