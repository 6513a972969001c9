"""What must be allowed for before a price says anything about age or condition."""

import numpy as np
import pandas as pd
from scipy.cluster.vq import kmeans2
from scipy.spatial.distance import cdist

from parcels.core.geometry import ground_metres

SALES_PER_PLACE = 40
MOST_PLACES = 150
FEWEST_PER_GROUP = 5
MOST_GROUPS = 200


def price_controls(sales: pd.DataFrame) -> np.ndarray:
    """Columns for a regression of log price: a constant, size, market time, class and location."""
    blocks = [np.ones((len(sales), 1))]
    for name in ("living_area", "lot_area"):
        blocks.append(curve(np.log(sales[name].where(sales[name] > 0)), knots=2))
    days = (sales["date"] - pd.Timestamp(0)).dt.days
    blocks.append(curve(days, knots=min(len(sales) // 100, 8)))
    for name in ("property_class", "neighborhood"):
        counts = sales[name].value_counts()
        common = counts.index[counts >= FEWEST_PER_GROUP][:MOST_GROUPS]
        blocks.append(pd.get_dummies(sales[name].where(sales[name].isin(common)), dtype=float))
    blocks.append(_surface(sales))
    return np.hstack(blocks)


def curve(values: pd.Series, knots: int) -> np.ndarray:
    """A line that may bend at quantiles, and a marker for where the value is unknown."""
    if values.nunique() < 2:
        return np.empty((len(values), 0))
    scaled = ((values - values.median()) / values.std()).clip(-5, 5)
    bends = scaled.quantile(np.linspace(0, 1, knots + 2)[1:-1]).unique()
    filled = scaled.fillna(0).to_numpy()
    return np.column_stack([filled, values.isna(), *(np.maximum(filled - b, 0) for b in bends)])


def remove_controls(values: np.ndarray, controls: np.ndarray) -> tuple[np.ndarray, int]:
    """What the controls leave unexplained, and how many degrees of freedom they use."""
    strengths, directions = np.linalg.eigh(controls.T @ controls)
    real = strengths > strengths[-1] * 1e-10
    basis = directions[:, real] / np.sqrt(strengths[real])
    return values - controls @ (basis @ (basis.T @ (controls.T @ values))), int(real.sum())


def _surface(sales: pd.DataFrame) -> np.ndarray:
    """Smooth bumps spread over the sales, for what location does within neighbourhoods."""
    located = sales["longitude"].notna().to_numpy()
    latitude = sales["latitude"].to_numpy()[located]
    if len(latitude) < SALES_PER_PLACE:
        return np.empty((len(sales), 0))
    places = ground_metres(sales["longitude"].to_numpy()[located], latitude, latitude.mean())
    distinct = np.unique(places, axis=0)
    count = min(len(distinct) // SALES_PER_PLACE + 3, MOST_PLACES)
    if len(distinct) <= count:
        return np.empty((len(sales), 0))
    centres, _ = kmeans2(distinct, count, iter=5, minit="++", rng=0)
    widths = np.sort(cdist(centres, centres), axis=1)[:, 2]
    bumps = np.zeros((len(sales), count))
    bumps[located] = np.exp(-((cdist(places, centres) / widths) ** 2))
    return np.column_stack([bumps, ~located])
