"""Numbers that a workbook shows with leading zeros, as ids and postcodes often are."""

import zipfile
from pathlib import Path
from xml.etree.ElementTree import ParseError

from parcels.core.sources.zeros import ods, xls, xlsx
from parcels.core.sources.zeros.patterns import Cells, shown


def restore_zeros(path: Path, sheet: str, rows: list[list]) -> dict[str, str] | None:
    """Puts the text that is shown in place of each such number, and returns the numbers by it.

    Returns None if the workbook's styles cannot be read.
    """
    try:
        cells = list(_padded_cells(path, sheet))
    except (KeyError, ParseError, *xls.ERRORS):
        return None
    numbers = {}
    for row, column, pattern in cells:
        is_inside = 0 <= row < len(rows) and column < len(rows[row])
        cell = rows[row][column] if is_inside else None
        if isinstance(cell, int | float) and cell >= 0 and float(cell).is_integer():
            rows[row][column] = text = shown(int(cell), pattern)
            numbers[text] = str(int(cell))
    return numbers


def _padded_cells(path: Path, sheet: str) -> Cells:
    if not zipfile.is_zipfile(path):
        yield from xls.padded_cells(path, sheet)
        return
    with zipfile.ZipFile(path) as book:
        yield from (ods if ods.CONTENT in book.namelist() else xlsx).padded_cells(book, sheet)
