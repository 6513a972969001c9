"""Numbers as offices write them: `$550,000.00`, `1.234,5`, `85 %`, `(500)`."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from parcelsight.errors import InputError

_DECORATION = (
    "(?i)[$€£¥%'’\\s\u00a0\u202f]|^(?:usd|eur|gbp|cad|aud|chf|us)|(?:usd|eur|gbp|cad|aud|chf)$"
)
_PLAIN = r"[-+]?(?:\d+|(?:\d+\.\d*|\.\d+|\d+)(?:[eE][-+]?0?\d{1,2})?)"
_WITH_MARK = {
    ".": r"[-+]?(?:[1-9]\d{0,2}(?:,\d{2,3})*,\d{3}|\d+)?(?:\.\d*)?(?:[eE][-+]?0?\d{1,2})?",
    ",": r"[-+]?(?:[1-9]\d{0,2}(?:\.\d{3})+|\d+)?(?:,\d*)?(?:[eE][-+]?0?\d{1,2})?",
}
_EITHER_WAY = r"[-+]?[1-9]\d{0,2}[.,]\d{3}"
_SAMPLE_CELLS = 2000


@dataclass(frozen=True)
class DecimalMark:
    """A file's decimal mark, for columns that do not show theirs. None when nothing tells."""

    mark: str | None
    stated: bool = False


def find_decimal_mark(cells: pd.DataFrame, usual: str | None) -> DecimalMark:
    texts = [column for _, column in cells.head(_SAMPLE_CELLS).items() if column.dtype == "str"]
    values = pd.concat(texts).dropna() if texts else pd.Series(dtype="str")
    return DecimalMark(_shown_mark(_undecorated(values.drop_duplicates())) or usual)


def parse_numbers(column: pd.Series, decimal: DecimalMark) -> pd.Series:
    """Floats, with NaN for blanks and for text that is no number."""
    if pd.api.types.is_numeric_dtype(column):
        return column.astype("float64").replace([np.inf, -np.inf], np.nan)
    codes, distinct = pd.factorize(column.astype("str"))
    text = pd.Series(distinct, dtype="str")
    if not text.str.fullmatch(r"-?[0-9]+").all():
        text = _with_decimal_point(_undecorated(text), decimal, column)
    readable = text.str.fullmatch(_PLAIN) & text.str.isascii()
    values = text.where(readable).astype("float64").replace([np.inf, -np.inf], np.nan)
    return pd.Series(np.append(values, np.nan)[codes], index=column.index, name=column.name)


def _undecorated(text: pd.Series) -> pd.Series:
    bare = text.str.replace(_DECORATION, "", regex=True).str.replace("−", "-", regex=False)
    return bare.str.replace(r"^\((.+)\)$", r"-\1", regex=True)


def _shown_mark(text: pd.Series) -> str | None:
    point, comma = (text.str.fullmatch(_WITH_MARK[mark]) for mark in ".,")
    votes = int((point & ~comma).sum()) - int((comma & ~point).sum())
    return None if votes == 0 else "." if votes > 0 else ","


def _with_decimal_point(text: pd.Series, decimal: DecimalMark, column: pd.Series) -> pd.Series:
    mark = decimal.mark if decimal.stated else _shown_mark(text) or decimal.mark
    if mark is None:
        doubtful = text[text.str.fullmatch(_EITHER_WAY)]
        if len(doubtful):
            example = doubtful.iloc[0]
            raise InputError(
                f"Column {column.name!r} holds {example}, and nothing in the file shows whether "
                f"{example[-4]!r} marks decimals or thousands. Add --decimal point or "
                "--decimal comma."
            )
        mark = "."
    digits = text.where(text.str.fullmatch(_WITH_MARK[mark]))
    thousands = "," if mark == "." else "."
    return digits.str.replace(thousands, "", regex=False).str.replace(",", ".", regex=False)
