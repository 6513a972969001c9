"""Aggregates a run into map cells, for the zooms at which single parcels are too many to draw."""

from typing import Any

import numpy as np
import pandas as pd

from valuation.core.fields import MEASURES
from valuation.core.tiling import CELL_BITS

PARCELS_PER_TILE = 5_000
DEEPEST_ZOOM = 16
LEGEND_CLASSES = 6
LISTED_CLASSES = 100
# A roll this far from the prices is at another level, so the legend centres on the usual change.
OTHER_LEVEL = 0.1
CHANGE_STEPS = (0.7, 0.85, 0.95, 1.05, 1.15, 1.3)
RATIO_BREAKS = [0.75, 0.85, 0.95, 1.05, 1.15, 1.25]


def first_detail_zoom(estimates: pd.DataFrame) -> int:
    """The lowest zoom at which no tile holds too many parcels."""
    located = estimates.dropna(subset="longitude")
    for zoom in range(DEEPEST_ZOOM):
        x, y = _tile_numbers(located, zoom)
        if located.empty or pd.Series(x << 32 | y).value_counts().iloc[0] <= PARCELS_PER_TILE:
            return zoom
    return DEEPEST_ZOOM


def map_cells(estimates: pd.DataFrame, below_zoom: int) -> pd.DataFrame:
    located, levels = estimates.dropna(subset="longitude"), []
    for zoom in range(below_zoom):
        x, y = _tile_numbers(located, zoom + CELL_BITS)
        cells = located.assign(zoom=zoom, x=x, y=y).groupby(["zoom", "x", "y"], as_index=False)
        levels.append(
            cells.agg(
                parcels=("longitude", "size"),
                **{name: (name, "median") for name in ("price", *MEASURES)},
                discount=("discount", "mean"),
                condition_score=("condition_score", "mean"),
            )
        )
    return pd.concat(levels).round(4) if levels else pd.DataFrame()


def map_facts(estimates: pd.DataFrame) -> dict[str, Any]:
    """Where the map opens, how its legends divide the parcels, and what it can filter by."""
    located = estimates[["longitude", "latitude"]].dropna()
    usual = estimates["change"].median()
    centre = round(usual, 2) if abs(usual) > OTHER_LEVEL else 0
    breaks = {
        "price": _breaks(estimates["price"], 0),
        "discount": _breaks(estimates["discount"], 2),
        "price_per_area": _breaks(estimates["price_per_area"], 0),
        "uncertainty": _breaks(estimates["uncertainty"], 2),
        "change": sorted({round((1 + centre) * step - 1, 2) for step in CHANGE_STEPS}),
        "sale_ratio": RATIO_BREAKS,
    }
    classes = estimates["property_class"].value_counts().head(LISTED_CLASSES)
    return {
        "bounds": located.quantile([0.001, 0.999]).to_numpy().ravel().tolist()
        if len(located)
        else None,
        "extent": located.quantile([0, 1]).to_numpy().ravel().tolist() if len(located) else None,
        "located": len(located),
        "breaks": {name: breaks[name] for name in breaks if estimates[name].count()},
        "usual_change": centre,
        "classes": list(classes.to_dict().items()),
    }


def _breaks(values: pd.Series, digits: int) -> list[float]:
    """Round numbers that split the values into classes of about equal size."""
    known = values.dropna()
    quantiles = known.quantile(np.arange(1, LEGEND_CLASSES) / LEGEND_CLASSES).dropna()
    rounded = {round(float(f"{value:.2g}"), digits) for value in quantiles}
    return sorted(value for value in rounded if value > known.min())


def _tile_numbers(located: pd.DataFrame, zoom: int) -> tuple[np.ndarray, np.ndarray]:
    x = (located["longitude"].to_numpy() + 180) / 360
    y = (1 - np.arcsinh(np.tan(np.radians(located["latitude"].to_numpy()))) / np.pi) / 2
    return (x * 2**zoom).astype("int64"), (y * 2**zoom).astype("int64")
