"""Reads a table of overrides: `id`, `reason`, and `price` or `condition`."""

import pandas as pd

from parcels.core.numbers import MIN_AMOUNT, find_decimal_mark, parse_numbers
from parcels.core.roles import CONDITIONS
from parcels.core.table import Table
from parcels.core.text import as_code, as_text, listing, match_ids
from parcelsight.errors import InputError
from valuation.core.fields import MAX_PRICE

MAX_ROWS, MAX_REASON = 20_000, 1000


def read_overrides(table: Table, stored_ids: pd.Series, decimal: str | None) -> pd.DataFrame:
    """The four columns, with the ids as they are stored. One bad row refuses the whole file."""
    if not 0 < len(table.cells) <= MAX_ROWS:
        raise InputError(f"A file of overrides has 1 to {MAX_ROWS:,} rows.")
    ids, reasons = (table.cells[table.require_column(name)] for name in ("id", "reason"))
    names = [table.find_column(name) for name in ("price", "condition")]
    if not any(names):
        raise InputError("A file of overrides needs a column price, a column condition, or both.")
    blank = pd.Series(index=table.cells.index, dtype="str")
    prices, conditions = (table.cells[name] if name else blank for name in names)
    rows = pd.DataFrame(
        {
            "id": match_ids(as_code(ids), stored_ids),
            "reason": as_text(reasons),
            "price": parse_numbers(prices, find_decimal_mark(table, decimal), MIN_AMOUNT).round(),
            "condition": as_text(conditions).str.upper(),
        }
    ).drop_duplicates()
    faults = {
        "the id is blank, or no parcel has it": rows["id"].isna(),
        "the parcel has another row": rows["id"].duplicated(keep=False) & rows["id"].notna(),
        "the reason is blank or too long": ~(rows["reason"].str.len() <= MAX_REASON),
        "the price is no amount": prices[rows.index].notna() & ~rows["price"].between(0, MAX_PRICE),
        "the condition is not A, B or C": ~rows["condition"].fillna("A").isin(CONDITIONS),
        "there is neither a price nor a condition": (prices.isna() & conditions.isna())[rows.index],
    }
    found = [
        f"Row {listing(rows.index[bad], 5)}: {fault}." for fault, bad in faults.items() if bad.any()
    ]
    found += [f"Row {row}: {reason}" for row, (reason, _) in list(table.malformed.items())[:3]]
    if found:
        raise InputError(f"Nothing was stored. {' '.join(found)}")
    return rows
