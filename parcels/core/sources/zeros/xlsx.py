"""The padded numbers of an .xlsx."""

import re
import zipfile
from pathlib import PurePosixPath
from xml.etree import ElementTree

from parcels.core import limits
from parcels.core.sources.zeros.patterns import Cells, pattern_of


def padded_cells(book: zipfile.ZipFile, sheet: str) -> Cells:
    # A workbook need not have styles. A binary one has them in a form that is not read.
    has_styles = any(name.startswith("xl/styles") for name in book.namelist())
    if has_styles and (formats := _zero_formats(book)):
        yield from _styled_cells(book, _sheet_file(book, sheet), formats)


def _zero_formats(book: zipfile.ZipFile) -> dict[bytes, str]:
    """By the number of the style that uses it."""
    styles = ElementTree.fromstring(book.read("xl/styles.xml"))
    codes = {
        each.get("numFmtId"): pattern_of(each.get("formatCode", ""))
        for each in styles.iterfind("{*}numFmts/{*}numFmt")
    }
    used = (codes.get(each.get("numFmtId")) for each in styles.iterfind("{*}cellXfs/{*}xf"))
    return {b"%d" % number: pattern for number, pattern in enumerate(used) if pattern}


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


def _styled_cells(book: zipfile.ZipFile, sheet_file: str, formats: dict[bytes, str]) -> Cells:
    """Searching the text is many times quicker than parsing it."""
    styled = re.compile(rb' r="([A-Z]{1,3})(\d{1,7})"(?: t="n")? s="(%s)"' % b"|".join(formats))
    with book.open(sheet_file) as file:
        overlap = b""
        while block := file.read(limits.MB):
            for letters, row, style in styled.findall(overlap + block):
                column = sum((letter - 64) * 26**n for n, letter in enumerate(reversed(letters)))
                yield int(row) - 1, column - 1, formats[style]
            overlap = block[-64:]
