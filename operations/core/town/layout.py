"""Blocks of lots along streets, and the house on each."""

import math

import numpy as np
import pandas as pd
import shapely

# The middle of Lake Superior, so that nobody takes the town for a real one.
CRS = "EPSG:32616"
CENTRE = (460_000.0, 5_285_000.0)
TURN_DEGREES = 14
LOTS_PER_ROW = 6
BLOCK_METRES = (126, 68)
STREET_METRES = 14
_STREETS = [
    "Alder",
    "Birch",
    "Cedar",
    "Elm",
    "Fir",
    "Hazel",
    "Juniper",
    "Larch",
    "Maple",
    "Oak",
    "Pine",
    "Rowan",
    "Spruce",
    "Willow",
    "Yew",
]


def lay_out(count: int, rng: np.random.Generator) -> pd.DataFrame:
    """Lots as `left`, `width`, `front` and `depth` in the town's own metres, from the centre out.

    `depth` is negative for a lot whose street is to its north.
    """
    blocks = math.ceil(count / (2 * LOTS_PER_ROW))
    reach = math.ceil(math.sqrt(blocks)) + 1
    column, row = np.mgrid[-reach:reach, -reach:reach].reshape(2, -1)
    pitch = np.add(BLOCK_METRES, STREET_METRES)
    nearest = np.argsort(
        np.hypot((column + 0.5) * pitch[0], 1.3 * (row + 0.5) * pitch[1]), kind="stable"
    )[:blocks]
    column, row = (np.repeat(axis[nearest], 2 * LOTS_PER_ROW) for axis in (column, row))
    widths = rng.uniform(0.7, 1.3, (2 * blocks, LOTS_PER_ROW))
    widths *= BLOCK_METRES[0] / widths.sum(axis=1, keepdims=True)
    faces_north = np.tile(np.repeat([False, True], LOTS_PER_ROW), blocks)
    south_depth = np.repeat(rng.uniform(0.42, 0.58, blocks) * BLOCK_METRES[1], 2 * LOTS_PER_ROW)
    place_in_row = np.tile(np.arange(LOTS_PER_ROW), 2 * blocks)
    number = 100 * (column - column.min() + 1) + 2 * place_in_row + faces_north
    lots = pd.DataFrame(
        {
            "left": column * pitch[0] + (widths.cumsum(axis=1) - widths).ravel(),
            "width": widths.ravel(),
            "front": row * pitch[1] + faces_north * BLOCK_METRES[1],
            "depth": np.where(faces_north, south_depth - BLOCK_METRES[1], south_depth),
            "block": np.repeat(np.arange(blocks), 2 * LOTS_PER_ROW),
            "address": pd.Series(number).astype("str")
            + " "
            + np.take(_STREETS, row + faces_north, mode="wrap")
            + " Street",
        }
    )
    return lots.head(count)


def on_lot(lots: pd.DataFrame, across: tuple, inward: tuple) -> np.ndarray:
    """Rectangles on the map, given in metres from each lot's left edge and from its street."""
    x = [lots["left"] + offset for offset in across]
    y = [lots["front"] + np.sign(lots["depth"]) * offset for offset in inward]
    corners = np.transpose([(x[0], y[0]), (x[1], y[0]), (x[1], y[1]), (x[0], y[1])], (2, 0, 1))
    cos, sin = math.cos(math.radians(TURN_DEGREES)), math.sin(math.radians(TURN_DEGREES))
    return shapely.polygons(corners @ [[cos, sin], [-sin, cos]] + CENTRE)


def outlines(lots: pd.DataFrame) -> np.ndarray:
    return on_lot(lots, (0, lots["width"]), (0, lots["depth"].abs()))
