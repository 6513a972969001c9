"""Remembers what clients were told, and checks it against the stored runs."""

import io
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyogrio

from valuation.core.map.grid import CELL_BITS
from valuation.models import Run
from valuation.services.runs.reader import RunReader

Place = tuple[int, int, int]
IDS_A_QUERY = 5000


@dataclass
class ConsistencyCheck:
    """Each price with the run that its answer named, and each different tile."""

    prices: set[tuple[int, str, int | None]] = field(default_factory=set)
    tiles: set[tuple[Place, bytes]] = field(default_factory=set)

    def note(self, run: int, parcels: Iterable[dict[str, Any]]) -> None:
        self.prices.update([(run, each["id"], each["price"]) for each in parcels])

    def wrong_prices(self, runs: list[Run]) -> int:
        ids = {id for _, id, _ in self.prices}
        stored = {(run.pk, *each) for run in runs for each in stored_prices(run, ids).items()}
        return len(self.prices - stored)

    def mixed_tiles(self, runs: list[Run]) -> int:
        """A tile names no run, so it must agree with one of them throughout."""
        return sum(not any(_shows(run, *tile) for run in runs) for tile in self.tiles)


def stored_prices(run: Run, ids: Iterable[str]) -> dict[str, int | None]:
    parcels, listed = RunReader.of(run).parcels(), sorted(ids)
    parts = (listed[start : start + IDS_A_QUERY] for start in range(0, len(listed), IDS_A_QUERY))
    rows = (parcels.filter(account__in=part).values_list("account", "price") for part in parts)
    return {id: price for part in rows for id, price in part}


def _shows(run: Run, place: Place, tile: bytes) -> bool:
    zoom, x, y = place
    layer = "cells" if zoom < run.detail_zoom else "parcels"
    drawn = pyogrio.read_dataframe(io.BytesIO(tile), layer=layer, read_geometry=False)
    drawn = drawn.dropna(subset="price")
    if layer == "parcels":
        return dict(drawn[["id", "price"]].to_numpy()) == stored_prices(run, drawn["id"])
    spans = [(edge << CELL_BITS, ((edge + 1) << CELL_BITS) - 1) for edge in (x, y)]
    cells = run.cells.filter(zoom=zoom, x__range=spans[0], y__range=spans[1]).exclude(price=None)
    stored = sorted(cells.values_list("price", flat=True))
    return len(stored) == len(drawn) and np.allclose(stored, sorted(drawn["price"]), rtol=1e-6)
