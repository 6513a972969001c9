"""The overlapping squares of a picture that an encoder describes beside the whole."""

from collections.abc import Sequence

import numpy as np
from PIL import Image

from imagery.core.pictures import SMALLEST_SIDE, to_jpeg

GRID, SIDE, STEP = 14, 4, 2
ACROSS = (GRID - SIDE) // STEP + 1


def region_boxes() -> np.ndarray:
    """Left, top, right and bottom of each region as shares of the picture, row by row."""
    top, left = np.divmod(np.arange(ACROSS**2), ACROSS)
    corners = np.column_stack([left, top]) * STEP
    return np.hstack([corners, corners + SIDE]) / GRID


def region_masks(grid: int) -> np.ndarray:
    """Which cells of a square grid touch the whole picture, then each region."""
    y, x = np.mgrid[:grid, :grid].reshape(2, -1)
    boxes = np.vstack([[0, 0, 1, 1], region_boxes()]) * grid
    left, top, right, bottom = boxes.round(6).T[..., None]
    return (left < x + 1) & (x < right) & (top < y + 1) & (y < bottom)


def cut_square(picture: Image.Image, box: Sequence[float], most_pixels: int) -> bytes:
    """A box, given in shares of the picture, as a square JPEG that is never enlarged."""
    left, top, right, bottom = np.multiply(box, picture.size * 2).tolist()
    side = int(np.clip(right - left, SMALLEST_SIDE, most_pixels))
    return to_jpeg(picture.resize((side, side), box=(left, top, right, bottom)))
