"""What a column's cells look like, judged from a sample."""

import pandas as pd

from parcels.core.dates import looks_like_date
from parcels.core.text import SHAPE_START, as_text

SAMPLE_CELLS = 500
MAX_BLANK_KEYS = 0.05


def sample_of(column: pd.Series) -> pd.Series:
    filled = column.dropna()
    return as_text(filled.iloc[:: max(1, len(filled) // SAMPLE_CELLS)])


def share_of_shapes(column: pd.Series) -> float:
    sample = sample_of(column)
    return float(sample.str.match(SHAPE_START).mean()) if len(sample) else 0


def counts_rows(column: pd.Series) -> bool:
    if len(column) < 3 or (first := as_text(column.head(1)).item()) not in ("0", "1"):
        return False
    counter = pd.Series(range(int(first), int(first) + len(column)), column.index)
    return as_text(column).equals(as_text(counter))


def holds_keys(column: pd.Series) -> bool:
    """Codes that mostly differ. A parcel that sold twice repeats its own."""
    return (
        column.isna().mean() <= MAX_BLANK_KEYS
        and column.nunique() >= 0.75 * len(column)
        and not counts_rows(column)
        and sample_of(column).str.fullmatch(r"[\w ./-]*\d[\w ./-]*").all()
    )


def holds_unique_codes(column: pd.Series, is_named_as_key: bool) -> bool:
    """Whether all differ, and they are neither amounts nor dates."""
    sample = sample_of(column)
    if sample.empty or column.isna().mean() > MAX_BLANK_KEYS or not sample.is_unique:
        return False
    if sample.str.fullmatch(r"\d+").all():
        # Money and areas vary in length and are seldom this long.
        lengths = sample.str.len()
        return is_named_as_key or (lengths.nunique() == 1 and lengths.iloc[0] >= 8)
    return (
        sample.str.fullmatch(r"[\w./-]*\d[\w./-]*").all()
        and sample.str.fullmatch(r"-?\d*\.?\d+(?:e-?\d+)?").mean() < 0.5
        and not sample.map(looks_like_date).all()
    )
