"""Finds the header of a table that may stand under a title."""

import re
from collections.abc import Sequence

from parcels.core import limits
from parcels.core.dates import looks_like_date
from parcelsight.errors import InputError

SEARCH_ROWS = 60
_LETTER = re.compile(r"[^\W\d_]")
_PLACEHOLDER = re.compile(r"(?i)unnamed: ?\d+")
Row = Sequence[str]


def label_count(row: Row) -> int:
    return sum(
        bool(_LETTER.search(cell)) and not _PLACEHOLDER.match(cell) and not looks_like_date(cell)
        for cell in row[: limits.COLUMNS.most + 1]
    )


def header_position(rows: Sequence[Row]) -> int:
    """The first row with about as many labels as any, since no data row can have more."""
    counts = [label_count(row) for row in rows[:SEARCH_ROWS]]
    most = max(counts, default=0)
    return next((position for position, count in enumerate(counts) if count >= 0.9 * most), 0)


def require_header(rows: Sequence[Row], source: str) -> int:
    if not any(cell.strip() for row in rows for cell in row):
        raise InputError(f"{source} is empty.")
    position = header_position(rows)
    header = rows[position]
    limits.COLUMNS.check(len(header), source)
    years = sum(bool(re.fullmatch(r"(19|20)\d\d", cell)) for cell in header)
    # Months may head columns too, but then no dates stand under them.
    below = [*rows[position + 1 : position + 2], []][0]
    months = sum(
        _is_written_date(a) and not _is_written_date(b) for a, b in zip(header, below, strict=False)
    )
    labels = label_count(header) + years * (years > 1) + months * (months > 2)
    if not label_count(header) or 2 * labels < sum(bool(cell.strip()) for cell in header):
        raise InputError(f"{source} has no header row. Add a first row that names the columns.")
    return position


def _is_written_date(cell: str) -> bool:
    return not re.fullmatch(r"[\d.]*", cell) and looks_like_date(cell)
