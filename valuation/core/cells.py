"""Aggregates a run into map cells, for the zooms at which single parcels are too many to draw."""

from typing import Any

import numpy as np
import pandas as pd

from valuation.core.tiling import CELL_BITS

PARCELS_PER_TILE = 5_000
DEEPEST_ZOOM = 16
LEGEND_CLASSES = 6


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
                price=("price", "median"),
                discount=("discount", "mean"),
                condition_score=("condition_score", "mean"),
            )
        )
    return pd.concat(levels).round(4) if levels else pd.DataFrame()


def map_facts(estimates: pd.DataFrame) -> dict[str, Any]:
    """Where the map opens, and how its legend divides the parcels."""
    located = estimates[["longitude", "latitude"]].dropna()
    return {
        "bounds": located.quantile([0.001, 0.999]).to_numpy().ravel().tolist()
        if len(located)
        else None,
        "located": len(located),
        "breaks": {
            "price": _breaks(estimates["price"], 0),
            "discount": _breaks(estimates["discount"], 2),
        },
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
