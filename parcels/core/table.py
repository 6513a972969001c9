"""A source as read, before any column has a meaning."""

import difflib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from parcels.core import limits
from parcels.core.non_data_rows import find_non_data_rows
from parcels.core.text import SHAPE_START, clean_text, listing, squash
from parcelsight.errors import InputError
from parcelsight.parallel import side_by_side

_JSON_SHAPE_START = r'\{\s*"(?:type|coordinates|rings)"'


class NoRowsError(InputError):
    pass


class SeveralTablesError(InputError):
    def __init__(self, names: Sequence[str], source: str) -> None:
        super().__init__(
            f'{source} holds several tables: {listing(names, 30)}. Add --layer "{names[0]}" '
            "or another of them."
        )
        self.names = names


@dataclass(frozen=True)
class ReadOptions:
    layer: str | None = None
    encoding: str | None = None
    # The size of the zip that the file came out of, against which its own expansion counts.
    packed_bytes: int | None = None


@dataclass
class Table:
    """Cells indexed by the row number that the user sees in a spreadsheet or a GIS."""

    cells: pd.DataFrame
    shapes: pd.Series | None = None
    crs: str | None = None
    # Rows that hold no record, or do not fit the header: the reason and the text.
    malformed: dict[int, tuple[str, str]] = field(default_factory=dict)
    # Text files have one decimal mark throughout: this one, unless their cells show another.
    usual_decimal_mark: str | None = "."
    is_text: bool = False
    # The plain number behind each text that a workbook's format made.
    numbers_shown: dict[str, str] = field(default_factory=dict)
    # A workbook whose formats cannot be read shows no number with its leading zeros.
    may_lack_zeros: bool = False

    def find_column(self, name: str) -> str | None:
        """The column that a name means, whatever its case and punctuation."""
        if name in self.cells:
            return name
        return next((c for c in self.cells if squash(c) == squash(name) != ""), None)

    def require_column(self, name: str) -> str:
        found = self.find_column(name)
        if found is None:
            columns = list(self.cells)
            close = difflib.get_close_matches(name, columns, n=1)
            hint = f" Did you mean {close[0]!r}?" if close else ""
            raise InputError(
                f"There is no column {name!r}.{hint} The columns are {listing(columns, 30)}."
            )
        return found


def make_table(
    cells: pd.DataFrame, shapes: np.ndarray | None = None, crs: str | None = None, **rest: Any
) -> Table:
    """Names every column, trims every cell and drops the rows that hold nothing."""
    limits.check_table(*cells.shape)
    if isinstance(cells.index, pd.RangeIndex) and cells.index.start == 0:
        cells = cells.set_axis(cells.index + 1)
    cells = cells.set_axis(_distinct_names(list(cells.columns)), axis="columns")
    # Each column is let go as soon as its tidy copy is made.
    names = list(cells)
    columns = side_by_side(_tidy, (cells.pop(name) for name in names))
    cells = pd.DataFrame(dict(zip(names, columns, strict=True)), index=cells.index)
    refused = _overlong_rows(cells)
    filled, fits = cells.notna().any(axis="columns"), ~cells.index.isin(refused)
    if shapes is None:
        refused |= find_non_data_rows(_only(cells, filled & fits)).to_dict()
        table = Table(_only(cells, filled & ~cells.index.isin(refused)), **rest)
    else:
        geometry = pd.Series(shapes, index=cells.index, dtype=object)
        kept = (filled | geometry.notna()) & fits
        table = Table(_only(cells, kept), geometry[kept] if geometry.notna().any() else None, crs)
    table.malformed |= {row: (reason, "") for row, reason in refused.items()}
    return table


def choose_layer(layers: Sequence[str], wanted: str | None, source: str) -> str:
    """The layer, sheet or member that the user named, or the only one."""
    if wanted is None and len(layers) == 1:
        return layers[0]
    if not layers:
        raise InputError(f"{source} holds no table.")
    if wanted is None:
        raise SeveralTablesError(layers, source)
    for layer in layers:
        if layer.casefold() == wanted.casefold():
            return layer
    raise InputError(f"{source} has no table {wanted!r}. It holds {listing(layers, 30)}.")


def _only(cells: pd.DataFrame, kept: pd.Series) -> pd.DataFrame:
    """Without the copy, where every row stays."""
    return cells if kept.all() else cells[kept]


def _overlong_rows(cells: pd.DataFrame) -> dict[int, str]:
    """An outline in a cell has its own limit."""
    reasons: dict[int, str] = {}
    for name, column in cells.items():
        if column.dtype == "str" and (is_long := column.str.len() > limits.CELL_LENGTH.most).any():
            rows = cells.index[is_long & ~column.str.match(f"{SHAPE_START}|{_JSON_SHAPE_START}")]
            reasons |= dict.fromkeys(rows, limits.CELL_LENGTH.refusal(f"The cell in {name!r}"))
    return reasons


def _distinct_names(header: list[object]) -> list[str]:
    seen: Counter[str] = Counter()
    names = []
    for position, cell in enumerate(header, start=1):
        limits.NAME_LENGTH.check(len(str(cell)), f"The name of column {position}")
        name = " ".join(str(cell).replace("\x00", "").split())
        name = name if squash(name) else f"column {position}"
        while seen[squash(name)]:
            seen[squash(name)] += 1
            name = f"{name} ({seen[squash(name)]})"
        seen[squash(name)] += 1
        names.append(name)
    return names


def _tidy(column: pd.Series) -> pd.Series:
    types = pd.api.types
    if types.is_bool_dtype(column):
        return column.astype("str")
    if types.is_numeric_dtype(column) or types.is_datetime64_any_dtype(column):
        return column
    if column.dtype == object:
        column = column.map(_plain, na_action="ignore")
    return clean_text(column)


def _plain(cell: object) -> object:
    return cell.hex() if isinstance(cell, bytes | memoryview) else cell
