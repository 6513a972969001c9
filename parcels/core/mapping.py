"""Which columns play which roles: as stated, else as remembered, else as recognised."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import pandas as pd

from parcels.core.roles import ROLES, SALE_ROLES
from parcels.core.table import Table
from parcels.core.text import as_code, as_text
from parcelsight.errors import InputError

# A role has one expression, or several for sales. An empty list says that no column plays it.
Columns = dict[str, list[str]]


@dataclass
class Mapping:
    """How to read a table. Empty fields are worked out from the table itself."""

    columns: Columns = field(default_factory=dict)
    crs: str | None = None
    date_order: str | None = None
    decimal: str | None = None
    valid_codes: list[str] = field(default_factory=list)
    # A list of sales describes parcels as they were sold; a roll, as they stand.
    lists_sales: bool = False
    # The table's own column names, by which a later table is known to be laid out alike.
    header: list[str] = field(default_factory=list)
    # For each area, the unit of its column and the unit that it is stored in, where known.
    units: dict[str, list[str | None]] = field(default_factory=dict, compare=False)
    # False in the mappings of release 0.3.0, which knew columns by their names alone.
    by_evidence: bool = field(default=False, compare=False)
    # For roles that no column plays, the likeliest one.
    suggested: dict[str, str] = field(default_factory=dict, compare=False)
    # Those of the other tables that one import took from a zip, a folder or a workbook.
    others: list["Mapping"] = field(default_factory=list, compare=False)


def parse_column_options(options: Iterable[str]) -> Columns:
    columns: Columns = {}
    for option in options:
        role, equals, name = (part.strip() for part in option.partition("="))
        role = role.lower()
        if not equals:
            raise InputError(f"--column takes ROLE=NAME, as in --column id=PIN, not {option!r}.")
        if role not in ROLES:
            raise InputError(f"{role!r} is not a role. The roles are {', '.join(ROLES)}.")
        if role in columns and role not in (*SALE_ROLES, "sale_mark"):
            raise InputError(f"--column {role} is given twice.")
        columns[role] = [*columns.get(role, []), name] if name else []
    return columns


def alternatives(table: Table, expression: str) -> list[list[str]]:
    """`A+B|A` as [[A, B], [A]], in the table's own spelling."""
    if table.find_column(expression) is not None and not _joins_columns(table, expression):
        return [[table.require_column(expression)]]
    return [
        [table.require_column(name.strip()) for name in option.split("+")]
        for option in expression.split("|")
    ]


def used_columns(table: Table, columns: Columns) -> set[str]:
    return {
        name
        for expressions in columns.values()
        for expression in expressions
        for option in alternatives(table, expression)
        for name in option
    }


def evaluate_each(table: Table, expression: str, separator: str = "-") -> list[pd.Series]:
    return [_joined(table, names, separator) for names in alternatives(table, expression)]


def evaluate(table: Table, expression: str, separator: str = "-") -> pd.Series:
    first, *others = evaluate_each(table, expression, separator)
    for other in others:
        first = as_text(first).fillna(as_text(other))
    return first.rename(expression)


def recall_columns(table: Table, stated: Columns, remembered: Sequence[Mapping]) -> Columns:
    """The stated roles, then those of earlier imports whose columns this table also has."""
    columns = dict(stated)
    for earlier in remembered:
        taken = used_columns(table, columns)
        for role, expressions in earlier.columns.items():
            try:
                wanted = used_columns(table, {role: expressions})
            except InputError:
                continue
            applies = not wanted & taken if expressions else is_alike(table, earlier)
            if applies and role not in columns:
                columns[role] = expressions
    return columns


def is_alike(table: Table, earlier: Mapping) -> bool:
    """Whether a table has an earlier one's columns, give or take a few."""
    shared = sum(table.find_column(name) is not None for name in earlier.header)
    return shared >= 0.75 * max(len(earlier.header), len(table.cells.columns))


def _joins_columns(table: Table, expression: str) -> bool:
    """`Map+Lot` means two columns, even beside one that is named `MapLot`."""
    names = expression.split("+")
    return expression not in table.cells and len(names) > 1 and all(map(table.find_column, names))


def _joined(table: Table, names: list[str], separator: str) -> pd.Series:
    if len(names) == 1:
        return table.cells[names[0]]
    joined = as_code(table.cells[names[0]])
    for name in names[1:]:
        part = as_code(table.cells[name])
        joined = (joined + separator + part).fillna(joined).fillna(part)
    return joined
