"""Vectors of pictures, and of parcels that have several."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

STORED_TYPE = "<f2"
ONE_VISIT = pd.Timedelta(days=365)


@dataclass
class Pictures:
    """`shown` has a row for each vector: `parcel`, `picture` and `taken`.

    Photos also have a `grade`, and a `scene` that copies of one shot share.
    """

    shown: pd.DataFrame
    vectors: np.ndarray

    def where(self, keep: pd.Series) -> "Pictures":
        return Pictures(self.shown[keep].reset_index(drop=True), self.vectors[keep.to_numpy()])

    def recent(self) -> "Pictures":
        return self.where(from_last_visit(self.shown))

    def for_parcels(self, parcels: pd.Series) -> np.ndarray:
        """The mean vector of each given parcel, NaN where it has no picture."""
        codes, owners = pd.factorize(self.shown["parcel"])
        weights = 1 / np.bincount(codes)[codes].astype("float32")
        means = csr_array((weights, (codes, np.arange(len(codes))))) @ self.vectors.astype(
            "float32"
        )
        missing = np.full((1, self.vectors.shape[1]), np.nan, "float32")
        return np.vstack([means, missing])[owners.get_indexer(parcels)]


def from_last_visit(shown: pd.DataFrame) -> pd.Series:
    """Older pictures show what may since have been repaired. Undated ones cannot be ruled out."""
    latest = shown.groupby("parcel")["taken"].transform("max")
    return ~(shown["taken"] <= latest - ONE_VISIT)
