"""Recognises the web's map grid among the levels of a tile cache."""

import math
from collections.abc import Iterable

from parcels.core.mercator import EQUATOR_METRES, TILE_PIXELS

_CORNER = (-EQUATOR_METRES / 2, EQUATOR_METRES / 2)


def web_levels(levels: Iterable[tuple[str, float, int, tuple[float, ...]]]) -> dict[str, str]:
    """By zoom, the name of each level that lies on the grid.

    A level has its name, its metres a pixel, its tiles' width and its top left corner.
    """
    found = {}
    for name, metres, pixels, corner in levels:
        zoom = math.log2(EQUATOR_METRES / TILE_PIXELS / metres)
        if (
            pixels == TILE_PIXELS
            and math.dist(corner, _CORNER) < 1
            and abs(zoom - round(zoom)) < 1e-3
        ):
            found[str(round(zoom))] = name
    return found


def zooms_of(levels: dict[str, str], coarsest: int) -> tuple[int, int]:
    zooms = sorted(map(int, levels))
    return max(zooms[0], coarsest), zooms[-1]


def other_grid(service: str) -> str:
    return f"{service} has only tiles that are not on the web's map grid. Export GeoTIFFs instead."
