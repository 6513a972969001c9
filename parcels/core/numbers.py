"""Numbers as offices write them: `$550,000.00`, `1.234,5`, `85 %`, `(500)`."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from parcels.core.table import Table
from parcelsight.errors import InputError

_CURRENCY = "usd|eur|gbp|cad|aud|chf"
_UNIT = r"m²|m2|qm|sq\.?(?:ft|m)\.?|sf|ft²|acres?|ac|ha"
_DECORATION = f"(?i)[$€£¥%°'’\\s]|^(?:{_CURRENCY}|us)"
# "250.000,-" is a whole amount.
_SUFFIX = rf"(?i)(\d)(?:{_CURRENCY}|{_UNIT}|[.,]--?)$"
_PLAIN = r"[-+]?(?:\d+|(?:\d+\.\d*|\.\d+|\d+)(?:[eE][-+]?0?\d{1,2})?)"
_EXPONENT = r"(?:[eE][-+]?0?\d{1,2})?"
_WITH_MARK = {
    ".": rf"[-+]?(?:[1-9]\d{{0,2}}(?:,\d{{2,3}})*,\d{{3}}(?:\.\d*)?|\d*(?:\.\d*)?{_EXPONENT})",
    ",": rf"[-+]?(?:[1-9]\d{{0,2}}(?:\.\d{{3}})+(?:,\d*)?|\d*(?:,\d*)?{_EXPONENT})",
}
_EITHER_WAY = r"[-+]?[1-9]\d{0,2}[.,]\d{3}"
_SAMPLE_CELLS = 2000
MIN_AMOUNT = 1000


@dataclass(frozen=True)
class DecimalMark:
    """A file's decimal mark, for columns that do not show theirs. None when nothing tells."""

    mark: str | None
    stated: bool = False


def find_decimal_mark(
    table: Table, stated: str | None, remembered: str | None = None
) -> DecimalMark:
    if stated:
        return DecimalMark(stated, stated=True)
    sample = table.cells.head(_SAMPLE_CELLS if table.is_text else 0)
    texts = [pd.Series(dtype="str"), *(c for _, c in sample.items() if c.dtype == "str")]
    shown = _shown_mark(_undecorated(pd.concat(texts).dropna().drop_duplicates()))
    return DecimalMark(shown or table.usual_decimal_mark or remembered)


def parse_numbers(column: pd.Series, decimal: DecimalMark, least: float = 0) -> pd.Series:
    """Floats, with NaN for blanks and for text that is no number.

    `least` is the smallest usual value, which tells that a price of 250.000 is no 250.
    """
    if pd.api.types.is_numeric_dtype(column):
        return column.astype("float64").replace([np.inf, -np.inf], np.nan)
    codes, distinct = pd.factorize(column.astype("str"))
    text = pd.Series(distinct, dtype="str")
    if not text.str.fullmatch(r"-?[0-9]+").all():
        text = _undecorated(text)
        mark = decimal.mark if decimal.stated else _column_mark(text, decimal, least, column.name)
        thousands = "." if mark == "," else ","
        digits = text.where(text.str.fullmatch(_WITH_MARK[mark or "."]))
        text = digits.str.replace(thousands, "", regex=False).str.replace(",", ".", regex=False)
    readable = text.str.fullmatch(_PLAIN) & text.str.isascii()
    values = text.where(readable).astype("float64").replace([np.inf, -np.inf], np.nan)
    return pd.Series(np.append(values, np.nan)[codes], index=column.index, name=column.name)


def looks_numeric(text: pd.Series) -> pd.Series:
    bare = _undecorated(text)
    fits = bare.str.fullmatch(_WITH_MARK["."]) | bare.str.fullmatch(_WITH_MARK[","])
    return fits & bare.str.contains("[0-9]")


def _undecorated(text: pd.Series) -> pd.Series:
    # Accountants write zero as a dash.
    bare = text.str.replace(r"^[$€£]\s*-$|^-\s*[€£]$", "0", regex=True).str.replace("−", "-")
    bare = bare.str.replace(_DECORATION, "", regex=True).str.replace(_SUFFIX, r"\1", regex=True)
    bare = bare.str.replace(r"^(\d+[.,]\d+)[NE]$", r"\1", regex=True)
    return bare.str.replace(r"^\((.+)\)$|^(\d+[.,]\d+)[SW]$|^([\d.,]+)-$", r"-\1\2\3", regex=True)


def _shown_mark(text: pd.Series) -> str | None:
    point, comma = (text.str.fullmatch(_WITH_MARK[mark]) for mark in ".,")
    votes = int((point & ~comma).sum()) - int((comma & ~point).sum())
    return None if votes == 0 else "." if votes > 0 else ","


def _column_mark(text: pd.Series, decimal: DecimalMark, least: float, name: object) -> str | None:
    doubtful = text[text.str.fullmatch(_EITHER_WAY)]
    if (shown := _shown_mark(text)) or doubtful.empty:
        return shown or decimal.mark
    example = doubtful.iloc[0]
    if doubtful.str[:-4].astype(int).median() < least:
        return "," if example[-4] == "." else "."
    if decimal.mark is None:
        raise InputError(
            f"Column {name!r} holds {example}, and nothing in the file shows whether "
            f"{example[-4]!r} marks decimals or thousands. Add --decimal point or --decimal comma."
        )
    return decimal.mark
