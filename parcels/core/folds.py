"""Folds by parcel, so that each parcel can be judged by a model that never saw it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

FOLD_COUNT = 5
UNSEEN = -1


@dataclass
class Folds:
    parcels: np.ndarray
    numbers: np.ndarray

    @classmethod
    def from_rows(cls, parcels: pd.Series, numbers: np.ndarray) -> "Folds":
        distinct, first = np.unique(parcels.to_numpy("int64"), return_index=True)
        return cls(distinct, numbers[first].astype("int8"))

    def of(self, parcels: pd.Series) -> np.ndarray:
        """The fold that held each parcel out. `UNSEEN` indexes the model fitted on everything."""
        positions = pd.Index(self.parcels).get_indexer(parcels.fillna(-1).to_numpy("int64"))
        return np.append(self.numbers, UNSEEN)[positions]


def fold_numbers(ids: pd.Series, seed: int) -> np.ndarray:
    return (random_share(ids, seed) * FOLD_COUNT).astype(int)


def random_share(ids: pd.Series, seed: int) -> np.ndarray:
    """A number from 0 to 1 for each id, which other rows coming or going do not change."""
    hashes = pd.util.hash_array(ids.to_numpy(object), hash_key=f"{seed % 10**16:016d}")
    return (hashes >> 11) / 2**53
