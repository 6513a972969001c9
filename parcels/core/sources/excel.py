"""Excel and OpenDocument workbooks."""

from pathlib import Path

import pandas as pd
from python_calamine import CalamineError, CalamineWorkbook

from parcels.core.sources.header import SEARCH_ROWS, require_header
from parcels.core.table import ReadOptions, Table, check_size, choose_layer, make_table
from parcels.core.text import as_text
from parcelsight.errors import InputError


def read_excel(path: Path, options: ReadOptions) -> Table:
    try:
        workbook = CalamineWorkbook.from_path(path)
        sheets = {name: workbook.get_sheet_by_name(name) for name in workbook.sheet_names}
    except CalamineError as error:
        raise InputError(f"{path.name} cannot be read as a workbook: {error}.") from error
    # A sheet of notes, or one left empty, is no rival to the table.
    tables = [name for name, sheet in sheets.items() if sheet.height > 1 and sheet.width > 1]
    choices = list(sheets) if options.layer or not tables else tables
    sheet = sheets[choose_layer(choices, options.layer, path.name)]
    check_size(sheet.height, sheet.width)
    rows = sheet.to_python(skip_empty_area=False)
    first_rows = [[_text(cell) for cell in row] for row in rows[:SEARCH_ROWS]]
    position = require_header(first_rows, path.name)
    header = first_rows[position]
    numbers = range(position + 2, len(rows) + 1)
    cells = pd.DataFrame(rows[position + 1 :], numbers, range(len(header)), dtype=object)
    typed = pd.DataFrame({place: _typed(column) for place, column in cells.items()})
    return make_table(typed.set_axis(header, axis="columns"))


def _typed(column: pd.Series) -> pd.Series:
    values = column.mask(column == "").infer_objects()
    return values if values.dtype != object else as_text(column.map(_text))


def _text(cell: object) -> str:
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)
