"""Reads a column of any type as numbers."""

import numpy as np
import pandas as pd


def as_numbers(column: pd.Series) -> pd.Series:
    if pd.api.types.is_numeric_dtype(column):
        return column.astype("float64")
    codes, distinct = pd.factorize(column)
    values = pd.to_numeric(pd.Series(distinct, dtype=object), errors="coerce").astype("float64")
    finite = np.append(values.where(np.isfinite(values)), np.nan)
    return pd.Series(finite[codes], column.index)
