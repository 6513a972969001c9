"""Draws the town from above, one window of a GeoTIFF at a time."""

from pathlib import Path

import numpy as np
import pandas as pd
import rasterio
import shapely
from numpy.typing import ArrayLike
from PIL import Image, ImageDraw
from rasterio.transform import from_origin

from operations.core.town.layout import CRS, STREET_METRES, on_lot, outlines

METRES_PER_PIXEL = 0.3
WINDOW_PIXELS = 1024
MARGIN_METRES = 50
_FIELD, _STREET, _PAVING, _WATER, _TREE = (
    (132, 146, 96),
    (96, 98, 102),
    (186, 182, 172),
    (64, 176, 214),
    (38, 82, 44),
)
_LAWNS = {"A": (104, 152, 80), "B": (120, 148, 84), "C": (146, 140, 92)}
_ROOFS = np.array([(84, 88, 98), (142, 78, 62), (108, 94, 82), (150, 152, 156)])


def write_orthophoto(town: pd.DataFrame, path: Path, seed: int) -> None:
    rng = np.random.default_rng([seed, 3])
    shapes, colours = _things(town, rng)
    index = shapely.STRtree(shapes)
    west, south, east, north = (
        shapely.total_bounds(shapes) + np.array([-1, -1, 1, 1]) * MARGIN_METRES
    )
    width, height = (int(span / METRES_PER_PIXEL) for span in (east - west, north - south))
    profile = {
        "count": 3,
        "dtype": "uint8",
        "crs": CRS,
        "compress": "jpeg",
        "photometric": "ycbcr",
        "bigtiff": "if_safer",
    }
    blocks = {"tiled": True, "blockxsize": WINDOW_PIXELS, "blockysize": WINDOW_PIXELS}
    transform = from_origin(west, north, METRES_PER_PIXEL, METRES_PER_PIXEL)
    with rasterio.open(
        path, "w", "GTiff", width, height, transform=transform, **profile, **blocks
    ) as file:
        for _, window in file.block_windows(1):
            bounds = file.window_bounds(window)
            image = Image.new("RGB", (window.width, window.height), _FIELD)
            pen = ImageDraw.Draw(image)
            for thing in np.sort(index.query(shapely.box(*bounds))):
                ring = (
                    (shapely.get_coordinates(shapes[thing]) - (bounds[0], bounds[3]))
                    * (1, -1)
                    / METRES_PER_PIXEL
                )
                pen.polygon(ring.ravel().tolist(), tuple(colours[thing].tolist()))
            grain = rng.integers(-6, 7, (window.height, window.width, 1), "int16")
            file.write(
                (np.asarray(image) + grain).clip(0, 255).astype("uint8").transpose(2, 0, 1),
                window=window,
            )


def _things(town: pd.DataFrame, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Shapes and their colours, in the order of drawing."""
    width, depth = town["width"], town["depth"].abs()
    house_width = np.minimum(np.sqrt(1.4 * town["living_area"] / town["storeys"]), width - 6)
    house_depth = town["living_area"] / town["storeys"] / house_width
    roofs = _ROOFS[rng.integers(len(_ROOFS), size=len(town))]
    house = (1.5, 1.5 + house_width)
    pools = town["pool"].to_numpy()
    layers: list[tuple[np.ndarray, ArrayLike]] = [
        (on_lot(town, (-STREET_METRES, width + STREET_METRES), (-STREET_METRES, depth)), _STREET),
        (outlines(town), np.array(town["condition"].map(_LAWNS).tolist())),
        (on_lot(town, (width - 4, width - 1), (0, 14)), _PAVING),
        (on_lot(town, house, (5, 5 + house_depth)), roofs),
        (on_lot(town, house, (5, 5 + house_depth / 2)), roofs + 22),
    ]
    for tree in range(town["trees"].max()):
        across, inward = rng.uniform(2, width - 2), depth - rng.uniform(2, 12, len(town))
        trunks = shapely.centroid(on_lot(town, (across - 1, across + 1), (inward - 1, inward + 1)))
        crowns = shapely.buffer(trunks, rng.uniform(2, 3.4, len(town)), quad_segs=3)
        layers.append((crowns[town["trees"] > tree], _TREE))
    layers.append((on_lot(town, (3, 11), (depth - 7, depth - 2.5))[pools], _WATER))
    colours = [np.broadcast_to(colour, (len(shapes), 3)) for shapes, colour in layers]
    return np.concatenate([shapes for shapes, _ in layers]), np.concatenate(colours)
