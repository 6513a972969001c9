"""What must be allowed for before a price says anything about age or condition."""

import numpy as np
import pandas as pd
from scipy.cluster.vq import vq
from scipy.spatial.distance import cdist

from parcels.core.frames import SaleFrame
from parcels.core.geometry import ground_metres

SALES_PER_CENTRE = 40
MAX_CENTRES = 150
MAX_PLACES_SAMPLED = 20_000
MIN_PER_GROUP = 5
MAX_GROUPS = 200


def price_controls(sales: SaleFrame) -> np.ndarray:
    """Columns for a regression of log price: a constant, size, market time, class and location."""
    blocks = [np.ones((len(sales), 1))]
    for name in ("living_area", "lot_area"):
        blocks.append(curve(np.log(sales[name].where(sales[name] > 0)), knots=2))
    days = (sales["date"] - pd.Timestamp(0)).dt.days
    blocks.append(curve(days, knots=min(len(sales) // 100, 8)))
    for name in ("property_class", "neighborhood"):
        counts = sales[name].value_counts()
        common = counts.index[counts >= MIN_PER_GROUP][:MAX_GROUPS]
        blocks.append(pd.get_dummies(sales[name].where(sales[name].isin(common)), dtype=float))
    if sales["longitude"].count():
        places = ground_metres(
            sales["longitude"].to_numpy(), sales["latitude"].to_numpy(), sales["latitude"].median()
        )
        blocks.append(rbf_basis(places, *rbf_centres(places, SALES_PER_CENTRE, MAX_CENTRES)))
        blocks.append(np.isnan(places[:, :1]))
    return np.hstack(blocks)


def curve(values: pd.Series, knots: int) -> np.ndarray:
    """A line that may bend at quantiles, and a marker for where the value is unknown."""
    if values.nunique() < 2:
        return np.empty((len(values), 0))
    scaled = ((values - values.median()) / values.std()).clip(-5, 5)
    places = scaled.quantile(np.linspace(0, 1, knots + 2)[1:-1]).unique()
    filled = scaled.fillna(0).to_numpy()
    return np.column_stack([filled, values.isna(), *(np.maximum(filled - b, 0) for b in places)])


class Controls:
    """Least squares on one set of columns, for any number of responses."""

    def __init__(self, columns: np.ndarray) -> None:
        strengths, directions = np.linalg.eigh(columns.T @ columns)
        real = strengths > strengths[-1] * 1e-10
        self.basis = columns @ (directions[:, real] / np.sqrt(strengths[real]))
        self.rank = int(real.sum())

    def explained(self, values: np.ndarray) -> np.ndarray:
        return self.basis @ (self.basis.T @ values)

    def unexplained(self, values: np.ndarray) -> np.ndarray:
        return values - self.explained(values)


def rbf_centres(places: np.ndarray, per_centre: int, most: int) -> tuple[np.ndarray, np.ndarray]:
    """Places radial basis functions where the sales are, and returns their centres and widths."""
    known = places[~np.isnan(places[:, 0])].astype("float64")
    distinct = np.unique(known[:: len(known) // MAX_PLACES_SAMPLED + 1], axis=0)
    count = min(len(distinct) // per_centre + 4, most)
    if len(distinct) < 3 * count:
        return np.empty((0, 2)), np.empty(0)
    centres = distinct[np.random.default_rng(0).choice(len(distinct), count, replace=False)]
    for _ in range(3):
        nearest, _ = vq(distinct, centres)
        centres = pd.DataFrame(distinct).groupby(nearest).mean().to_numpy()
    return centres, 1.2 * np.sort(cdist(centres, centres), axis=1)[:, min(2, len(centres) - 1)] + 1


def rbf_basis(places: np.ndarray, centres: np.ndarray, widths: np.ndarray) -> np.ndarray:
    """Zero where a place is unknown."""
    reach = np.nan_to_num(cdist(places, centres, "sqeuclidean") / widths**2, nan=np.inf)
    # Exactly zero far out: tiny floats slow every later product severalfold.
    return np.where(reach < 12, np.exp(-np.minimum(reach, 12).astype("float32")), 0)
