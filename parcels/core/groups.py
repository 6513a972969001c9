"""Groups of rows that are linked, directly or through others."""

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components


def linked_groups(*keys: list[pd.Series]) -> np.ndarray:
    """A number for each row. Rows are linked when they agree in every part of any one key."""
    index = keys[0][0].index
    position = pd.Series(np.arange(len(index)), index)
    firsts = [position.groupby(parts).transform("min").fillna(position) for parts in keys]
    ends = (np.tile(position, len(keys)), np.concatenate(firsts).astype("int64"))
    links = coo_array((np.ones(len(ends[0])), ends), (len(index), len(index)))
    return connected_components(links, directed=False)[1]
