"""A ratio study of any table that pairs values with sale prices."""

from collections.abc import Sequence

import pandas as pd

from parcels.core.numbers import MIN_AMOUNT, find_decimal_mark, parse_numbers
from parcels.core.recognition.names import LIKELY, name_score
from parcels.core.table import Table
from parcels.core.text import as_text, listing
from parcelsight.errors import InputError
from parcelsight.summary import Summary
from valuation.core.ratio_study.study import Ranges, study

# Each role of a study, and the role of a roll whose usual names it also goes by.
ROLES = {"estimate": "total_value", "sale_price": "price"}


def study_table(
    table: Table, stated: Sequence[str], by: Sequence[str], decimal: str | None, ranges: Ranges
) -> Summary:
    """`stated` are ROLE=NAME options."""
    names = dict(option.partition("=")[::2] for option in stated)
    if unknown := names.keys() - ROLES.keys():
        raise InputError(
            f"A ratio study has the roles {' and '.join(ROLES)}, not {listing(unknown)}."
        )
    columns = {
        role: table.require_column(names[role]) if role in names else _recognise(table, role)
        for role in ROLES
    }
    mark = find_decimal_mark(table, decimal)
    sales = pd.DataFrame(
        {role: parse_numbers(table.cells[name], mark, MIN_AMOUNT) for role, name in columns.items()}
    )
    usable = (sales > 0).all(axis="columns")
    if not usable.any():
        raise InputError(f"No row has both {' and '.join(columns.values())} above zero.")
    groups = {
        name: as_text(table.cells[name])
        for name in map(table.require_column, by)
        if name not in ROLES
    }
    left_out = sorted([*sales.index[~usable], *table.malformed])
    return {
        "columns": columns,
        "left_out": len(left_out),
        "left_out_rows": f"No value or price above zero in rows {listing(left_out)}."
        if left_out
        else None,
        **study(sales.assign(**groups)[usable], list(groups), ranges),
    }


def _recognise(table: Table, role: str) -> str:
    if named := table.find_column(role):
        return named
    found = [name for name in table.cells if name_score(name, ROLES[role]) >= LIKELY]
    if len(found) != 1:
        raise InputError(
            f"Add --column {role}=NAME. The columns are {listing(table.cells.columns, 30)}."
        )
    return found[0]
