"""Aggregates a run into map cells, for the zooms at which single parcels are too many to draw."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from valuation.core.fields import MEASURES
from valuation.core.frames import RunFrame
from valuation.core.map.grid import CELL_BITS, FINEST_CELL_ZOOM, tile_numbers

PARCELS_PER_TILE = 4_000
DEEPEST_ZOOM = 16
LEGEND_CLASSES = 6
LISTED_CLASSES = 100
# A roll this far from the prices is at another level, so the legend centres on the usual change.
OTHER_LEVEL = 0.1
CHANGE_STEPS = (0.7, 0.85, 0.95, 1.05, 1.15, 1.3)
RATIO_BREAKS = [0.75, 0.85, 0.95, 1.05, 1.15, 1.25]
_MEDIANS, _MEANS = ("price", "land_price", *MEASURES), ("discount", "condition_score")


def first_detail_zoom(estimates: RunFrame) -> int:
    """The lowest zoom at which no tile holds too many parcels."""
    keys = np.sort(_square_keys(estimates.dropna(subset="longitude"), DEEPEST_ZOOM))
    # A tile holds too many if two keys this far apart agree in the bits that name it.
    differences = keys[PARCELS_PER_TILE:] ^ keys[:-PARCELS_PER_TILE]
    if not len(differences):
        return 0
    return min(DEEPEST_ZOOM + 1 - (int(differences.min()).bit_length() + 1) // 2, DEEPEST_ZOOM)


def map_cells(estimates: RunFrame, below_zoom: int) -> pd.DataFrame:
    located = estimates[["longitude", "latitude", *_MEDIANS, *_MEANS]].dropna(subset="longitude")
    if not below_zoom or located.empty:
        return pd.DataFrame()
    finest = min(below_zoom - 1, FINEST_CELL_ZOOM)
    keys = _square_keys(located, finest + CELL_BITS)
    order = np.argsort(keys)
    keys = keys[order]
    starts = {finest: _first_of_each(keys)}
    for zoom in reversed(range(finest)):
        finer = starts[zoom + 1]
        starts[zoom] = finer[_first_of_each(keys[finer] >> 2 * (finest - zoom))]
    zooms = np.repeat(list(starts), list(map(len, starts.values())))
    firsts = located.iloc[order[np.concatenate([*starts.values()])]]
    x, y = tile_numbers(firsts["longitude"], firsts["latitude"], zooms + CELL_BITS)
    cells = {"zoom": zooms, "x": x, "y": y}
    cells["parcels"] = np.concatenate([np.diff(each, append=len(keys)) for each in starts.values()])
    for names, average in ((_MEDIANS, _medians), (_MEANS, _means)):
        for name in names:
            values = located[name].to_numpy("float64", na_value=np.nan)[order]
            known = np.flatnonzero(~np.isnan(values))
            edges = [np.searchsorted(known, np.append(each, len(keys))) for each in starts.values()]
            cells[name] = np.concatenate([*average(values[known], edges)]).round(4)
    return pd.DataFrame(cells).iloc[np.lexsort((y, x, zooms))]


def _means(values: np.ndarray, levels: list[np.ndarray]) -> Iterator[np.ndarray]:
    """For each level, of the values between each two of its edges."""
    sums = np.append(0, values.cumsum())
    for edges in levels:
        counts = np.diff(edges)
        yield np.diff(sums[edges]) / np.where(counts, counts, np.nan)


def _medians(values: np.ndarray, levels: list[np.ndarray]) -> Iterator[np.ndarray]:
    """As `_means`. Sorting whole numbers that join a cell's and a rank is what makes it quick."""
    order, ranks = np.argsort(values), np.empty(len(values), "int64")
    ranks[order] = np.arange(len(values))
    ranked, medians = values[order], np.empty(0)
    for edges in levels:
        counts = np.diff(edges)
        # Far out, one zoom's cells hold the same parcels as the next one's.
        if len(counts) != len(medians):
            joined = np.repeat(np.arange(len(counts)) << 32, counts)
            joined |= ranks
            joined.sort()
            medians, filled = np.full(len(counts), np.nan), counts > 0
            ends = (edges[:-1] + edges[1:])[filled]
            medians[filled] = ranked[joined[[(ends - 1) // 2, ends // 2],] & 0xFFFFFFFF].mean(
                axis=0
            )
        yield medians


def _first_of_each(keys: np.ndarray) -> np.ndarray:
    return np.flatnonzero(np.diff(keys, prepend=-1))


def _square_keys(located: RunFrame, zoom: int) -> np.ndarray:
    """Each tile's x and y with their bits in turn. Without its last two, a key is its parent's."""
    x, y = tile_numbers(located["longitude"], located["latitude"], zoom)
    spread = sum((np.arange(2**zoom) >> bit & 1) << 2 * bit for bit in range(zoom))
    return np.take(spread, x) << 1 | np.take(spread, y)


def map_facts(estimates: RunFrame) -> dict[str, Any]:
    """Where the map opens, how its legends divide the parcels, and what it can filter by."""
    located = estimates[["longitude", "latitude"]].dropna()
    usual = estimates["change"].median()
    centre = round(usual, 2) if abs(usual) > OTHER_LEVEL else 0
    breaks = {
        "price": _breaks(estimates["price"], 0),
        "land_price": _breaks(estimates["land_price"], 0),
        "discount": _breaks(estimates["discount"], 2),
        "price_per_area": _breaks(estimates["price_per_area"], 0),
        "uncertainty": _breaks(estimates["uncertainty"], 2),
        "change": sorted({round((1 + centre) * step - 1, 2) for step in CHANGE_STEPS}),
        "sale_ratio": RATIO_BREAKS,
    }
    classes = estimates["property_class"].value_counts().head(LISTED_CLASSES)
    corners = located.quantile([0, 0.001, 0.999, 1]).to_numpy()
    return {
        "bounds": corners[[1, 2]].ravel().tolist() if len(located) else None,
        "extent": corners[[0, 3]].ravel().tolist() if len(located) else None,
        "located": len(located),
        "breaks": {name: breaks[name] for name in breaks if estimates[name].count()},
        "usual_change": centre,
        "classes": list(classes[classes > 0].to_dict().items()),
    }


def _breaks(values: pd.Series, digits: int) -> list[float]:
    """Round numbers that split the values into classes of about equal size."""
    known = values.dropna()
    quantiles = known.quantile(np.arange(1, LEGEND_CLASSES) / LEGEND_CLASSES).dropna()
    rounded = {round(float(f"{value:.2g}"), digits) for value in quantiles}
    lowest = known.min()
    return sorted(value for value in rounded if value > lowest)
