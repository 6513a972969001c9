"""Finds the photos that are one shot, resized or saved again, by their fingerprints."""

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from imagery.core.pictures import FINGERPRINT_SIDE

# Copies differ by little in every cell, and on the whole by little against their own contrast.
MAX_LEVELS_APART = 16
MAX_SHARE_OF_CONTRAST, ROUNDING_LEVELS = 0.1, 0.5
# Featureless photos cannot be told from each other.
MIN_CONTRAST = 2
SEARCH_RADIUS = 8
NEIGHBOURS = 4
BATCH = 20_000


def group_near_duplicates(digests: pd.Series, fingerprints: pd.Series) -> pd.Series:
    """For each picture, the lowest digest among it and its copies."""
    if digests.empty:
        return digests
    codes, distinct = pd.factorize(digests, sort=True)
    rows = np.unique(codes, return_index=True)[1]
    cells = np.frombuffer(b"".join(fingerprints.iloc[rows]), "uint8").reshape(len(rows), -1)
    first, second = _copies(cells)
    links = coo_array((np.ones(len(first), bool), (first, second)), shape=(len(rows), len(rows)))
    groups = connected_components(links, directed=False)[1]
    lowest = np.unique(groups, return_index=True)[1]
    return pd.Series(distinct[lowest[groups[codes]]], digests.index)


def _copies(cells: np.ndarray) -> np.ndarray:
    """Only pictures whose quarters have nearly the same colours are compared in full."""
    half = FINGERPRINT_SIDE // 2
    quarters = cells.reshape(-1, 2, half, 2, half, 3).mean(axis=(2, 4), dtype="float32")
    # Among equal points, a tree would have to look at every one.
    points, leaders, leader_of = np.unique(
        quarters.reshape(len(cells), -1), axis=0, return_index=True, return_inverse=True
    )
    distances, nearest = KDTree(points).query(
        points, NEIGHBOURS + 1, eps=1, distance_upper_bound=SEARCH_RADIUS, workers=-1
    )
    rows, ranks = np.nonzero(np.isfinite(distances))
    near = np.stack([leaders[rows], leaders[nearest[rows, ranks]]])
    pairs = np.hstack([near, np.stack([leaders[leader_of], np.arange(len(cells))])])
    pairs = pairs[:, pairs[0] != pairs[1]]
    parts = np.array_split(pairs, pairs.shape[1] // BATCH + 1, axis=1)
    return np.hstack([part[:, _are_alike(*cells[part].astype("float32"))] for part in parts])


def _are_alike(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    gaps = np.abs(first - second)
    contrast = np.sqrt(first.reshape(-1, FINGERPRINT_SIDE**2, 3).var(axis=1).mean(axis=1))
    is_close = np.sqrt((gaps**2).mean(axis=1)) < MAX_SHARE_OF_CONTRAST * contrast + ROUNDING_LEVELS
    return is_close & (gaps.max(axis=1) <= MAX_LEVELS_APART) & (contrast >= MIN_CONTRAST)
