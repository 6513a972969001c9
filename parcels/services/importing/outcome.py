"""What storing did to each row of a file."""

import pandas as pd

# A row that touches several records counts as the greatest of what it did to them.
UNCHANGED, UPDATED, ADDED = 0, 1, 2


def outcomes(keys: pd.Series, added: pd.Series, updated: pd.Series) -> pd.Series:
    """By row, what happened to the record whose key the row holds."""
    return (
        pd.Series(UNCHANGED, keys.index)
        .mask(keys.isin(updated), UPDATED)
        .mask(keys.isin(added), ADDED)
    )
