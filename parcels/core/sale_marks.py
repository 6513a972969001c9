"""What a file's own marks say of a sale: how many parcels, vacant or not, and on what terms."""

import re

import pandas as pd

from parcels.core.text import as_text

_YES = ("y", "yes", "t", "true", "1", "1.0", "-1", "x", "ja", "oui", "si")
_NO = ("n", "no", "f", "false", "0", "0.0", "nein", "non")
_AGAINST = re.compile(
    r"(?i)forecl|sheriff|\breo\b|repossess|bank ?(sale|owned)|bankrupt|short sale|in lieu|distress"
    r"|(?<!single.)(?<!single)(?<!multi.)(?<!multi)(?<!one.)(?<!two.)(?<!three.)(?<!\d.)family"
    r"|(?<!un)(?<!not )relat(ed|ive)|love ?(and|&)|\bgift|divorce|quit ?-?claim|tax (sale|deed)"
    r"|multi(ple)?.?(parcel|prop)|partial interest|no[nt].?(arm|market|valid|qualified)"
    r"|\b(in|un|dis)(valid|qualified)|zwangsverst"
)
_BARE = r"(?i)v$|l$|vac|unimproved|(land|lot)( only| sale)?$"
_BUILT = r"(?i)i$|imp|.*\b(building|bldg|improvement)"


def read_flags(cells: pd.Series) -> pd.Series:
    """True, False, or missing where a cell says neither yes nor no."""
    meanings = dict.fromkeys(_YES, True) | dict.fromkeys(_NO, False)
    return as_text(cells).str.lower().map(meanings).astype("boolean")


def speaks_against(terms: pd.Series) -> pd.Series:
    """Whether a sale's terms, in words, say that its price is not the market's."""
    text = as_text(terms)
    return text.isin([each for each in text.dropna().unique() if _AGAINST.search(each)])


def read_vacancy(cells: pd.Series, name: str) -> pd.Series:
    """Whether the parcel had no building when it sold. A yes under `Improved` says that it had."""
    text, flags = as_text(cells), read_flags(cells)
    if re.search("(?i)(?<!un)imp", name) and not re.search("(?i)vac", name):
        flags = ~flags
    return flags.mask(text.str.match(_BARE), True).mask(text.str.match(_BUILT), False)


def read_parcel_counts(cells: pd.Series) -> pd.Series:
    """A column of yes and no counts two for a yes. With no number above 1, `multi` makes it one."""
    numbers = pd.to_numeric(as_text(cells), errors="coerce").astype("float64")
    is_flag = numbers.isna().all() or (numbers.max() <= 1 and "multi" in str(cells.name).lower())
    counts = read_flags(cells).astype("float64") + 1 if is_flag else numbers.round()
    return counts.where(counts.between(1, 2**15 - 1))


def read_marks(cells: pd.Series) -> pd.Series:
    """For each sale that a column marks as not valid, the mark in words."""
    flags, text = read_flags(cells), as_text(cells)
    is_marked = flags.fillna(False) if flags.count() == cells.count() else speaks_against(cells)
    return (f"{cells.name}: " + text).where(is_marked.astype(bool))
