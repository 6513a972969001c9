"""Paints over a photo how each part of it was read."""

import numpy as np
from PIL import Image

GRID = 48
BETTER, WORSE = (44, 123, 182), (215, 48, 31)
STRONGEST = 0.75


def paint_heat(photo: Image.Image, boxes: np.ndarray, pull: np.ndarray) -> Image.Image:
    """Blue where a box pulls towards A, by down to −1, and red where it pulls towards C."""
    y, x = (np.mgrid[:GRID, :GRID] + 0.5) / GRID
    left, top, right, bottom = boxes.T[..., None, None]
    across = (x - (left + right) / 2) / (right - left)
    down = (y - (top + bottom) / 2) / (bottom - top)
    reach = np.exp(-8 * (across**2 + down**2))
    leaning = np.tensordot(pull, reach, 1) / np.maximum(reach.sum(axis=0), 0.3)
    field = np.asarray(Image.fromarray(leaning.astype("float32")).resize(photo.size))[..., None]
    # On a grey photo, a red roof or a blue sky cannot pass for a reading.
    grey = np.asarray(photo.convert("L"))[..., None]
    tint = STRONGEST * np.abs(field).clip(0, 1)
    painted = grey * (1 - tint) + np.where(field > 0, WORSE, BETTER) * tint
    return Image.fromarray(painted.astype("uint8"))
