"""The log value of a building site, as a smooth function of its place and its size."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy import sparse

from parcels.core.controls import rbf_basis, rbf_centres
from parcels.core.frames import ParcelFrame
from parcels.core.geometry import ground_metres
from parcels.core.text import loose_key

PLACES_PER_CENTRE, MAX_CENTRES = 25, 300
MIN_PER_NEIGHBORHOOD, MAX_NEIGHBORHOODS = 3, 2000
# The weights start with the level and the premium of a parcel that has no lot area.
LEVEL, NO_LOT = 0, 1
# Then the power of the area, and what it gains below each of two knots. None is negative, so value
# rises with size, and the power falls as lots grow. Their sum stays under MAX_POWER.
SIZE = slice(2, 5)
MIN_POWER, MAX_POWER = 0.05, 0.95
PLACE = slice(5, None)


@dataclass
class Surface:
    latitude: float
    centres: np.ndarray
    widths: np.ndarray
    neighborhoods: list[str]
    usual_lot: float
    # In log areas, from the usual lot.
    knots: list[float]
    weights: np.ndarray

    @classmethod
    def over(cls, parcels: ParcelFrame) -> "Surface":
        """Lays the terms out where these parcels are, with all weights at zero."""
        latitude = float(np.nan_to_num(parcels["latitude"].median()))
        centres, widths = rbf_centres(_metres(parcels, latitude), PLACES_PER_CENTRE, MAX_CENTRES)
        counts = loose_key(parcels["neighborhood"]).value_counts().sort_index()
        common = counts[counts >= MIN_PER_NEIGHBORHOOD].nlargest(MAX_NEIGHBORHOODS).index.tolist()
        lots = parcels.loc[parcels["lot_area"] > 0, "lot_area"]
        usual, large = lots.quantile([0.5, 0.9]) if len(lots) else (1.0, 1.0)
        weights = np.zeros(PLACE.start + len(centres) + len(common))
        return cls(latitude, centres, widths, common, usual, [0, np.log(large / usual)], weights)

    def terms(self, parcels: ParcelFrame) -> sparse.csr_array:
        size = np.log(parcels["lot_area"].where(parcels["lot_area"] > 0) / self.usual_lot)
        known = size.fillna(0).to_numpy()
        plain = [
            np.ones(len(size)),
            size.isna(),
            known,
            *(np.minimum(known, k) for k in self.knots),
        ]
        near = rbf_basis(_metres(parcels, self.latitude), self.centres, self.widths)
        codes = pd.Index(self.neighborhoods).get_indexer(loose_key(parcels["neighborhood"]))
        rows = np.flatnonzero(codes >= 0)
        inside = sparse.coo_array(
            (np.ones(len(rows)), (rows, codes[rows])), shape=(len(size), len(self.neighborhoods))
        )
        return sparse.hstack(
            [sparse.csr_array(np.column_stack(plain)), sparse.csr_array(near), inside], "csr"
        )

    def fitted(self, weights: np.ndarray) -> "Surface":
        powers = np.minimum(np.cumsum(weights[SIZE][[0, 2, 1]]), MAX_POWER)
        weights = weights.copy()
        weights[SIZE] = np.diff(powers, prepend=0)[[0, 2, 1]]
        return replace(self, weights=weights)

    def bounds(self) -> np.ndarray:
        """The least and the most of each weight, as two columns."""
        bounds = np.tile([-np.inf, np.inf], (len(self.weights), 1))
        bounds[SIZE] = [[MIN_POWER, MAX_POWER], [0, MAX_POWER], [0, MAX_POWER]]
        return bounds


def _metres(parcels: ParcelFrame, latitude: float) -> np.ndarray:
    return ground_metres(parcels["longitude"].to_numpy(), parcels["latitude"].to_numpy(), latitude)
