"""Vectors of pictures, and of parcels that have several."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from imagery.core.frames import PictureFrame
from imagery.core.visits import ONE_VISIT

STORED_TYPE = "<f2"


@dataclass
class Pictures:
    """`shown` has a row for each vector.

    Aerial chips also have a `scale`, whose categories are the parts of a parcel's row.
    """

    shown: PictureFrame
    vectors: np.ndarray
    # For each scale, what stands in where a parcel lacks it.
    typical: np.ndarray | None = None

    def where(self, keep: pd.Series) -> "Pictures":
        shown = self.shown[keep].reset_index(drop=True)
        return Pictures(shown, self.vectors[keep.to_numpy()], self.typical)

    def recent(self) -> "Pictures":
        return self.where(from_last_visit(self.shown))

    def for_parcels(self, parcels: pd.Series) -> np.ndarray:
        """The mean vector of each given parcel, scale by scale. NaN where it has no picture."""
        if self.typical is None or not len(self.typical):
            return self._means(parcels)
        rows = np.empty((len(parcels), *self.typical.shape), "float32")
        for number, typical in enumerate(self.typical):
            rows[:, number] = self.where(self.shown["scale"].cat.codes == number)._means(parcels)
            rows[np.isnan(rows[:, number, 0]), number] = typical
        rows[~parcels.isin(self.shown["parcel"]).to_numpy()] = np.nan
        return rows.reshape(len(parcels), self.typical.size)

    def _means(self, parcels: pd.Series) -> np.ndarray:
        codes, owners = pd.factorize(self.shown["parcel"])
        weights = 1 / np.bincount(codes)[codes].astype("float32")
        # The row after the owners' is for parcels that have no picture.
        shape = (len(owners) + 1, len(codes))
        shares = csr_array((weights, (codes, np.arange(len(codes)))), shape)
        means = shares @ self.vectors.astype("float32")
        means[-1] = np.nan
        return means[owners.get_indexer(parcels)]


def from_last_visit(shown: PictureFrame) -> pd.Series:
    """Older pictures show what may since have been repaired. Undated ones cannot be ruled out."""
    latest = shown.groupby([name for name in ("parcel", "scale") if name in shown])[
        "taken"
    ].transform("max")
    return ~(shown["taken"] <= latest - ONE_VISIT)


def as_vectors(stored: pd.Series) -> np.ndarray:
    return np.frombuffer(b"".join(stored), STORED_TYPE).reshape(len(stored), -1)
