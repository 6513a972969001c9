"""The padded numbers of an .xls."""

import io
import struct
from pathlib import Path

import xlrd

from parcels.core.sources.zeros.patterns import Cells, pattern_of

# What xlrd raises on records that it does not expect.
ERRORS = (
    xlrd.XLRDError,
    xlrd.compdoc.CompDocError,
    struct.error,
    AssertionError,
    LookupError,
    OverflowError,
    ValueError,
)


def padded_cells(path: Path, sheet: str) -> Cells:
    options = {"formatting_info": True, "on_demand": True, "ragged_rows": True}
    with xlrd.open_workbook(path, logfile=io.StringIO(), **options) as book:
        patterns = [
            pattern_of(book.format_map[xf.format_key].format_str or "") for xf in book.xf_list
        ]
        if not any(patterns):
            return
        for row, cells in enumerate(book.sheet_by_name(sheet).get_rows()):
            for column, cell in enumerate(cells):
                if pattern := patterns[cell.xf_index]:
                    yield row, column, pattern
