"""The map's grid. It stands apart from `cells` so that serving a tile loads no pandas."""

import math

# The units across a tile, and how many more are drawn around it.
EXTENT, BUFFER = 4096, 64
# A tile is 2**6 cells wide.
CELL_BITS = 6
# This zoom's cells are 76 m wide or less. Finer ones would be about as many as the parcels, so
# closer tiles show these.
FINEST_CELL_ZOOM = 13


def tile_bounds(z: int, x: int, y: int) -> tuple[float, float, float, float]:
    """West, south, east and north, in degrees."""
    west, east = (360 * edge / 2**z - 180 for edge in (x, x + 1))
    south, north = (
        math.degrees(math.atan(math.sinh(math.pi * (1 - 2 * edge / 2**z)))) for edge in (y + 1, y)
    )
    return west, south, east, north
