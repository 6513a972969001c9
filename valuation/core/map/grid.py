"""The map's grid. It stands apart from `cells` so that serving a tile loads no pandas."""

import numpy as np
from numpy.typing import ArrayLike

from parcels.core.mercator import to_degrees, to_world

# The units across a tile, and how many more are drawn around it.
EXTENT, BUFFER = 4096, 64
# A tile is 2**6 cells wide.
CELL_BITS = 6
# This zoom's cells are 76 m wide or less. Finer ones would be about as many as the parcels, so
# closer tiles show these.
FINEST_CELL_ZOOM = 13


def tile_bounds(z: int, x: int, y: int) -> list[float]:
    """West, south, east and north, in degrees."""
    return np.column_stack(to_degrees(*np.divide([[x, x + 1], [y + 1, y]], 2**z))).ravel().tolist()


def tile_numbers(longitude: ArrayLike, latitude: ArrayLike, zoom: int | np.ndarray) -> np.ndarray:
    """The x and the y of the tiles that hold these places, as two rows."""
    return (np.clip(to_world(longitude, latitude), 0, 1 - 1e-12) * 2**zoom).astype("int64")
