"""Rows of a printed table that hold no record: totals, units, rules and repeated headers."""

import pandas as pd

from parcels.core.text import as_text

_TOTAL = (
    r"(?i)((grand|sub) ?-?)?(totals?|sum|summe|gesamt|average|count)( ?[:(].*| for .*| \d+ \w+)?"
)
_FOOTER = (
    r"(?i)(printed|page \d|end of|source:|exported|generated|\d+ (rows|records)\b).*|.*:.* .* .*"
)
FOOTER_ROWS = 5
SAMPLE_ROWS = 50


def find_non_data_rows(cells: pd.DataFrame) -> pd.Series:
    """The reason for each. Only the last rows, and those that start with no digit, are read."""
    if cells.columns.size < 2 or cells.empty:
        return pd.Series(dtype="str")
    first = cells.iloc[:, 0]
    is_suspect = (
        first.isna() if first.dtype != "str" else ~first.str.contains(r"\d") | (first == first.name)
    )
    is_suspect.iloc[-FOOTER_ROWS:] = True
    texts = cells[is_suspect].apply(as_text)
    leading = texts.iloc[:, 0].fillna(texts.iloc[:, 1])
    reasons = pd.Series(index=texts.index, dtype="str")
    is_late = texts.index.isin(cells.index[-FOOTER_ROWS:])
    reasons[is_late & (texts.count(axis="columns") == 1) & leading.str.fullmatch(_FOOTER)] = (
        "The row is a footnote."
    )
    reasons[leading.str.fullmatch(_TOTAL) & (is_late | leading.str.contains("(?i)total"))] = (
        "The row is a total."
    )
    reasons[(texts == texts.columns).sum(axis="columns") > len(texts.columns) / 2] = (
        "The row repeats the header."
    )
    is_ruled = texts.apply(lambda column: column.str.fullmatch(r"[-=_+ ]+") | column.isna()).all(
        axis="columns"
    )
    reasons[is_ruled & leading.notna()] = "The row is a ruled line."
    if _is_units(cells):
        reasons[cells.index[0]] = "The row gives units, not a record."
    return reasons.dropna()


def _is_units(cells: pd.DataFrame) -> bool:
    """Whether the first row has words in all of its filled columns that are otherwise numbers."""
    texts = cells.head(SAMPLE_ROWS).apply(as_text)
    counted = texts.apply(lambda column: column.str.match(r"\W*\d"))
    numeric = (counted.iloc[1:].sum() >= 3) & (counted.iloc[1:].sum() == texts.iloc[1:].count())
    worded = (texts.iloc[0].notna() & ~counted.iloc[0])[numeric]
    is_all_it_holds = 0 < worded.sum() == texts.iloc[0].count()
    return (worded.sum() >= 2 or is_all_it_holds) and not counted.iloc[0].any()
