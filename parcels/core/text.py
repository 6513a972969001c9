"""Cells and names as text, spelled one way."""

import unicodedata
from collections.abc import Iterable

import numpy as np
import pandas as pd

from parcels.core.membership import is_among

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
    "#DIV/0!",
    "#VALUE!",
    "#REF!",
    "#NUM!",
    "#NAME?",
    "#NULL!",
)
# How WKT and hex WKB begin.
SHAPE_START = r"(?i)(?:SRID=\d+;)?(?:MULTI|CURVE)?(?:POINT|POLYGON|SURFACE)\b"
SHAPE_START += r"|(?:\\x|0x)?0[01][0-9a-f]{40}"
LEADING_ZEROS = r"(^|[-_ /])0+(\d)"
# Shorter ids, such as 1-23 and 123, may well be different parcels.
SHORTEST_RESPELLED_ID = 7
# Full-width characters, and spaces that do not break.
_PLAIN_FORMS = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)} | {0xA0: 32, 0x202F: 32}
_LARGEST_EXACT_INTEGER = 2**53


def clean_text(column: pd.Series) -> pd.Series:
    """Trimmed text, with blanks as missing and the guards of spreadsheets taken off."""
    text = column.astype("str").str.replace("\x00", "", regex=False)
    if (foreign := text.notna() & ~text.str.isascii()).any():
        text[foreign] = text[foreign].str.normalize("NFC").str.translate(_PLAIN_FORMS)
    text = text.str.strip()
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


def as_code(column: pd.Series) -> pd.Series:
    """As text, without the ".0" or the commas that a number format puts in a whole column."""
    text = as_text(column)
    if (
        text.dropna().str.fullmatch(r"(\d+|\d{1,3}(,\d{3})+)\.0+").all()
        or text.dropna().str.fullmatch(r"\d{1,3}(,\d{3})*").all()
    ):
        return text.str.replace(r"\.0+$|,", "", regex=True)
    return text


def unpunctuated(codes: pd.Series) -> pd.Series:
    return codes.str.replace(r"[-_ ./]", "", regex=True)


def match_ids(wanted: pd.Series, stored: pd.Series) -> pd.Series:
    """The stored id that each wanted one means: itself, else its only loose match."""
    found = wanted.where(is_among(wanted, stored))
    if found.isna().any():
        found = found.fillna(only_match(loose_key(wanted), stored, loose_key(stored)))
        bare = unpunctuated(wanted).where(wanted.str.len() >= SHORTEST_RESPELLED_ID)
        respelled = only_match(bare, stored, unpunctuated(stored))
        found = found.fillna(respelled.where((bare == wanted) | (bare == respelled)))
    return found


def only_match(wanted: pd.Series, values: pd.Series, keys: pd.Series) -> pd.Series:
    """For each wanted key, the one value that has it. Missing where none or several do."""
    single = pd.Series(values.to_numpy(), keys, dtype="str")[
        ~keys.duplicated(keep=False).to_numpy()
    ]
    return wanted.map(single).astype("str")


def squash(name: str) -> str:
    """A column name without case, accents, spaces or punctuation."""
    spelled = name.casefold().replace("%", "pct").replace("#", "no")
    return "".join(c for c in unicodedata.normalize("NFKD", spelled) if c.isalnum())


def listing(items: Iterable[object], most: int = 8) -> str:
    """The first few items of a list, for a message."""
    names = [str(item)[:60] for item in items]
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more
