"""Excel and OpenDocument workbooks."""

import zipfile
from pathlib import Path

import pandas as pd
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook

from parcels.core import limits
from parcels.core.sources.header import SEARCH_ROWS, require_header
from parcels.core.sources.zeros import restore_zeros
from parcels.core.table import ReadOptions, Table, choose_layer, make_table
from parcels.core.text import as_text
from parcels.core.zips import list_members, open_member, unzipping
from parcelsight.errors import InputError

# What an empty cell takes once it is read.
CELL_BYTES = 8


def read_excel(path: Path, options: ReadOptions) -> Table:
    packed_bytes = options.packed_bytes or path.stat().st_size
    if zipfile.is_zipfile(path):
        _check_parts(path, packed_bytes)
    sheet = _choose_sheet(path, options.layer)
    height, width = (last + 1 for last in sheet.end or (0, 0))
    limits.check_table(height, width, path.name)
    limits.SHEET_CELLS.check(height * width, path.name)
    limits.check_unpacked_table(height * width * CELL_BYTES, packed_bytes, path.name)
    rows = sheet.to_python(skip_empty_area=False)
    numbers_shown = restore_zeros(path, sheet.name, rows)
    first_rows = [[_text(cell) for cell in row] for row in rows[:SEARCH_ROWS]]
    position = require_header(first_rows, path.name)
    header = first_rows[position]
    numbers = range(position + 2, len(rows) + 1)
    cells = pd.DataFrame(rows[position + 1 :], numbers, range(len(header)), dtype=object)
    typed = pd.DataFrame({place: _typed(column) for place, column in cells.items()})
    return make_table(
        typed.set_axis(header, axis="columns"),
        numbers_shown=numbers_shown or {},
        may_lack_zeros=numbers_shown is None,
    )


def _check_parts(path: Path, packed_bytes: int) -> None:
    members = list_members(path, path.name)
    size = sum(member.file_size for member in members)
    limits.check_unpacked_table(size, packed_bytes, path.name)
    # Reading finds a part that is larger than it says, which the workbook's reader would not.
    with unzipping(path.name), zipfile.ZipFile(path) as archive:
        for member in members:
            with open_member(archive, member) as part:
                while part.read(limits.MB):
                    pass


def _choose_sheet(path: Path, wanted: str | None) -> CalamineSheet:
    sheets, cells = {}, 0
    try:
        with CalamineWorkbook.from_path(path) as workbook:
            if wanted:
                name = choose_layer(workbook.sheet_names, wanted, path.name)
                return workbook.get_sheet_by_name(name, load_merged_cells=False)
            for name in workbook.sheet_names:
                sheets[name] = sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
                cells += sheet.height * sheet.width
                limits.SHEET_CELLS.check(cells, path.name)
    except CalamineError as error:
        if "Cell limit exceeded" in str(error):
            raise InputError(limits.SHEET_CELLS.refusal(path.name)) from error
        raise InputError(f"{path.name} cannot be read as a workbook: {error}.") from error
    # A sheet of notes, or one left empty, is no rival to the table.
    tables = [name for name, sheet in sheets.items() if sheet.height > 1 and sheet.width > 1]
    return sheets[choose_layer(tables or list(sheets), None, path.name)]


def _typed(column: pd.Series) -> pd.Series:
    values = column.mask(column == "").infer_objects()
    return values if values.dtype != object else as_text(column.map(_text))


def _text(cell: object) -> str:
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)
