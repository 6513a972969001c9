"""Looks up text in a county's worth of it."""

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc


def is_among(texts: pd.Series, others: pd.Series | pd.Index) -> pd.Series:
    """As `isin`, which wraps each of `others` in an object and takes seconds for a million."""
    wanted, known = (
        pa.array(each, pa.large_string(), from_pandas=True) for each in (texts, others)
    )
    return pd.Series(pc.is_in(wanted, known).to_numpy(zero_copy_only=False), texts.index)
