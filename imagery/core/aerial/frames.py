"""A frame is a square on the ground: its north-west, north-east and south-west corners, as rows."""

import math

import numpy as np
from PIL import Image
from pyproj import Geod

from parcels.core.mercator import to_degrees

# Interpolation reads this far beyond a frame.
MARGIN_PIXELS = 2
_EARTH = Geod(ellps="WGS84")


def frame_around(longitude: float, latitude: float, metres: float) -> np.ndarray:
    reach = metres / math.sqrt(2)
    return np.array([_EARTH.fwd(longitude, latitude, way, reach)[:2] for way in (315, 45, 225)])


def frame_of_tile(zoom: int, x: int, y: int) -> np.ndarray:
    return np.column_stack(to_degrees(*np.array([[x, x + 1, x], [y, y, y + 1]]) / 2**zoom))


def ground_width(frame: np.ndarray) -> float:
    return _EARTH.inv(*frame[0], *frame[1])[2]


def extent(frame: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    corners = np.vstack([frame, frame[1] + frame[2] - frame[0]])
    return corners.min(axis=0), corners.max(axis=0)


def pixel_window(frame: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The first and the past-the-last column and row that drawing a frame needs."""
    low, high = extent(frame)
    return np.floor(low).astype(int) - MARGIN_PIXELS, np.ceil(high).astype(int) + MARGIN_PIXELS


def pixel_step(frame: np.ndarray, pixels: int) -> float:
    """How many of the source's pixels lie along one of the picture's."""
    return float(np.hypot(*(frame[1:] - frame[0]).T).min() / pixels)


def draw_frame(patch: Image.Image, frame: np.ndarray, pixels: int) -> Image.Image:
    """`frame` is in the patch's columns and rows. What lies outside the patch is transparent."""
    # Finer imagery is averaged down first, since an affine transform only samples.
    size = np.ceil(np.array(patch.size) / max(pixel_step(frame, pixels), 1)).astype(int)
    scaled = frame * size / patch.size
    matrix = np.column_stack([*(scaled[1:] - scaled[0]) / pixels, scaled[0]])
    return patch.resize(size.tolist(), Image.Resampling.BICUBIC).transform(
        (pixels, pixels), Image.Transform.AFFINE, matrix.ravel().tolist(), Image.Resampling.BICUBIC
    )
