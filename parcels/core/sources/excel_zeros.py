"""Numbers that an .xlsx shows with leading zeros, as ids and postcodes often are."""

import re
import zipfile
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from xml.etree import ElementTree

from parcels.core import limits

# Such as 00000 and 000\-00\-0000. A bare point would mark decimals.
_ZEROS = re.compile(r'0(?:[- /]|\\[-. /]|"[-. /]"|0)*0')


def restore_zeros(path: Path, sheet: str, rows: list[list]) -> dict[str, str]:
    """Puts the text that Excel shows in place of each such number. Returns the numbers by it."""
    with zipfile.ZipFile(path) as book:
        try:
            formats = _zero_formats(book)
            cells = list(_styled_cells(book, _sheet_file(book, sheet), formats)) if formats else []
        except (KeyError, ElementTree.ParseError):
            # Styles are optional.
            return {}
    numbers = {}
    for row, column, code in cells:
        is_inside = 0 <= row < len(rows) and column < len(rows[row])
        cell = rows[row][column] if is_inside else None
        if isinstance(cell, int | float) and cell >= 0 and float(cell).is_integer():
            rows[row][column] = shown = _shown(int(cell), code)
            numbers[shown] = str(int(cell))
    return numbers


def _zero_formats(book: zipfile.ZipFile) -> dict[bytes, str]:
    """By the number of the style that uses it."""
    styles = ElementTree.fromstring(book.read("xl/styles.xml"))
    codes = {
        each.get("numFmtId"): each.get("formatCode", "").partition(";")[0]
        for each in styles.iterfind("{*}numFmts/{*}numFmt")
    }
    used = (codes.get(each.get("numFmtId"), "") for each in styles.iterfind("{*}cellXfs/{*}xf"))
    return {
        b"%d" % number: re.sub(r'[\\"]', "", code)
        for number, code in enumerate(used)
        if _ZEROS.fullmatch(code)
    }


def _sheet_file(book: zipfile.ZipFile, sheet: str) -> str:
    sheets, links = (
        ElementTree.fromstring(book.read(name))
        for name in ("xl/workbook.xml", "xl/_rels/workbook.xml.rels")
    )
    link_ids = {
        each.get("name"): value
        for each in sheets.iterfind("{*}sheets/{*}sheet")
        for key, value in each.items()
        if key.endswith("}id")
    }
    target = {link.get("Id"): link.get("Target", "") for link in links}[link_ids[sheet]]
    return str(PurePosixPath("/xl", target)).lstrip("/")


def _styled_cells(
    book: zipfile.ZipFile, sheet_file: str, formats: dict[bytes, str]
) -> Iterator[tuple[int, int, str]]:
    """Row, column and format. Searching the text is many times quicker than parsing it."""
    styled = re.compile(rb' r="([A-Z]{1,3})(\d{1,7})"(?: t="n")? s="(%s)"' % b"|".join(formats))
    with book.open(sheet_file) as file:
        overlap = b""
        while block := file.read(limits.MB):
            for letters, row, style in styled.findall(overlap + block):
                column = sum((letter - 64) * 26**n for n, letter in enumerate(reversed(letters)))
                yield int(row) - 1, column - 1, formats[style]
            overlap = block[-64:]


def _shown(number: int, code: str) -> str:
    """Digits beyond the format's go in front."""
    digits = str(number).zfill(code.count("0"))
    extra = len(digits) - code.count("0")
    return digits[:extra] + code.replace("0", "{}").format(*digits[extra:])
