"""Cells and names as text, spelled one way."""

import unicodedata
from collections.abc import Iterable

import numpy as np
import pandas as pd

# "None" is absent on purpose: offices use it as a category.
BLANKS = (
    "",
    "NA",
    "N/A",
    "n/a",
    "#N/A",
    "NULL",
    "Null",
    "null",
    "<Null>",
    "NaN",
    "nan",
    "\\N",
    "-",
)
LEADING_ZEROS = r"(^|[-_ /])0+(\d)"
_LARGEST_EXACT_INTEGER = 2**53


def clean_text(column: pd.Series) -> pd.Series:
    """Trimmed text, with blanks as missing and the guards of spreadsheets taken off."""
    text = column.astype("str").str.replace("\x00", "", regex=False).str.strip()
    if text.str.startswith(("=", "'")).any():
        text = text.str.replace(r'^="(.*)"$', r"\1", regex=True)
        text = text.str.replace(r"^'([-=+@]|\d+$)", r"\1", regex=True)
    return text.mask(text.isin(BLANKS))


def as_text(column: pd.Series) -> pd.Series:
    """Any column as text. Whole numbers lose the ".0" that a typed file gives them."""
    text = column.astype("str")
    if pd.api.types.is_float_dtype(column):
        whole = (column == np.floor(column)) & (column.abs() <= _LARGEST_EXACT_INTEGER)
        text[whole] = column[whole].astype("int64").astype("str")
    return text


def loose_key(codes: pd.Series) -> pd.Series:
    """What is left of a code after a spreadsheet or a typist: no case and no leading zeros."""
    return codes.str.lower().str.replace(LEADING_ZEROS, r"\1\2", regex=True)


def match_ids(wanted: pd.Series, stored: pd.Series) -> pd.Series:
    """The stored id that each wanted one means: itself, else its only loose match."""
    exact = wanted.where(wanted.isin(stored))
    if exact.notna().all():
        return exact
    loose = pd.Series(stored.to_numpy(), index=loose_key(stored), dtype="str")
    loose = loose[~loose.index.duplicated(keep=False)]
    return exact.fillna(loose_key(wanted).map(loose).astype("str"))


def squash(name: str) -> str:
    """A column name without case, accents, spaces or punctuation."""
    spelled = name.casefold().replace("%", "pct").replace("#", "no")
    return "".join(c for c in unicodedata.normalize("NFKD", spelled) if c.isalnum())


def listing(items: Iterable[object], most: int = 8) -> str:
    """The first few items of a list, for a message."""
    names = [str(item)[:60] for item in items]
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more
