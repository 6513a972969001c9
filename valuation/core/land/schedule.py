"""The land's values as a table that an owner can read: by neighborhood and size."""

import numpy as np
import pandas as pd

from parcels.core.frames import ParcelFrame
from parcelsight.summary import Summary
from valuation.core.buildings import is_bare
from valuation.core.land.model import LandModel

SIZE_QUANTILES = [0.05, 0.25, 0.5, 0.75, 0.95, 0.99]
MAX_ROWS, SITES_PER_ROW = 300, 25


def land_schedule(land: LandModel, parcels: ParcelFrame) -> Summary:
    """Round lot `sizes`, and for each neighborhood the median value of an ordinary site of each."""
    sites = parcels[(parcels["lot_area"] > 0) & ~is_bare(parcels)]
    if sites.empty:
        return {"sizes": [], "rows": []}
    sizes = sorted({float(f"{size:.2g}") for size in sites["lot_area"].quantile(SIZE_QUANTILES)})
    names = sites["neighborhood"].fillna("")
    counts = names.value_counts().head(MAX_ROWS).sort_index()
    shown = sites[names.isin(counts.index)].groupby(names).head(SITES_PER_ROW)
    logs = [land.surface.terms(shown.assign(lot_area=s)) @ land.surface.weights for s in sizes]
    values = pd.DataFrame(np.exp(logs).T, shown.index).groupby(names).median()
    rows = [
        {
            "neighborhood": name,
            "sites": int(count),
            "prices": [float(f"{each:.3g}") for each in values.loc[name]],
        }
        for name, count in counts.items()
    ]
    return {"sizes": sizes, "rows": rows}
