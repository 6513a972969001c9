"""The padded numbers of an .ods, which stores the text that each cell shows."""

import re
import zipfile
from itertools import product
from xml.etree.ElementTree import Element, iterparse

from parcels.core import limits
from parcels.core.sources.zeros.patterns import Cells

CONTENT = "content.xml"
_TABLE, _OFFICE = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}" for name in ("table", "office")
)
# Spaces and points may only group thousands.
_PADDED = re.compile(r"0\d+|\d+([-/]\d+)+")


def padded_cells(book: zipfile.ZipFile, sheet: str) -> Cells:
    if not _has_padding_style(book):
        return
    row, is_wanted = 0, False
    with book.open(CONTENT) as file:
        for event, element in iterparse(file, ("start", "end")):
            if element.tag == f"{_TABLE}table":
                is_wanted = element.get(f"{_TABLE}name") == sheet
            elif event == "end" and element.tag == f"{_TABLE}table-row":
                if is_wanted:
                    yield from _in_row(element, row)
                    row += _repeats(element, "rows")
                element.clear()


def _has_padding_style(book: zipfile.ZipFile) -> bool:
    """Styles come first, and parsing the cells is slow."""
    for name in {CONTENT, "styles.xml"}.intersection(book.namelist()):
        with book.open(name) as file:
            if re.search(rb'min-integer-digits="(?![01]")', file.read(8 * limits.MB)):
                return True
    return False


def _in_row(cells: Element, row: int) -> Cells:
    column = 0
    for cell in cells:
        text, columns = cell.findtext("{*}p") or "", _repeats(cell, "columns")
        if cell.get(f"{_OFFICE}value-type") == "float" and _PADDED.fullmatch(text):
            rows, pattern = _repeats(cells, "rows"), re.sub(r"\d", "0", text)
            for down, across in product(range(rows), range(columns)):
                yield row + down, column + across, pattern
        column += columns


def _repeats(element: Element, kind: str) -> int:
    return int(element.get(f"{_TABLE}number-{kind}-repeated", 1))
