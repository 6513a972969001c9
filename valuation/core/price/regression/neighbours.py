"""Finds the sales nearest to a parcel, never its own."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.spatial import KDTree


@dataclass
class Neighbours:
    positions: np.ndarray
    parcels: np.ndarray

    def nearest(
        self, positions: np.ndarray, count: int, parcels: np.ndarray | None = None
    ) -> np.ndarray:
        """Row numbers, nearest first. Give `parcels` when the positions may be those of sales."""
        count = max(min(count, len(self.parcels) - self._most_per_parcel), 1)
        spare = 0 if parcels is None else min(self._most_per_parcel, len(self.parcels) - count)
        _, found = self._tree.query(positions, np.arange(count + spare) + 1)
        if parcels is None:
            return found
        others_first = np.argsort(self.parcels[found] == parcels[:, None], axis=1, kind="stable")
        return np.take_along_axis(found, others_first[:, :count], axis=1)

    @cached_property
    def _tree(self) -> KDTree:
        return KDTree(self.positions)

    @cached_property
    def _most_per_parcel(self) -> int:
        return int(np.unique(self.parcels, return_counts=True)[1].max())
