"""Tells ground from what stands in for it: fills, and placeholders that bear a message."""

import numpy as np
from PIL import Image

MIN_COVERED = 0.5
# Files and servers that have no transparency fill with black or white, which JPEG blurs a little.
FILL_LEVELS = 2
# A placeholder is mostly one colour, and that colour shows between its letters.
FLAT_LEVELS, MIN_FLAT = 1, 0.6
RINGING_LEVELS, CELL_PIXELS, MAX_BACKDROP = 6, 24, 0.05


def is_ground(picture: Image.Image) -> np.ndarray:
    """For each pixel of an RGBA picture, whether it is opaque and no fill."""
    red, green, blue, alpha = (np.asarray(band) for band in picture.split())
    brightest = np.maximum(np.maximum(red, green), blue)
    darkest = np.minimum(np.minimum(red, green), blue)
    return (alpha > 127) & (brightest > FILL_LEVELS) & (darkest < 255 - FILL_LEVELS)


def shows_enough(chip: Image.Image) -> bool:
    """Its centre is covered, half of it is ground, and that is not of one colour."""
    ground, pixels = is_ground(chip), np.asarray(chip)
    if pixels[chip.height // 2, chip.width // 2, 3] <= 127 or ground.mean() < MIN_COVERED:
        return False
    return any(np.ptp(pixels[..., band][ground]) > FLAT_LEVELS for band in range(3))


def is_placeholder(picture: Image.Image) -> bool:
    """A tile at the edge of the imagery is mostly one colour too, but has ground in one piece."""
    pixels = np.asarray(picture.convert("RGB"))
    apart = np.abs(pixels - np.median(pixels[::4, ::4], axis=(0, 1)).astype("int16"))
    apart = np.maximum(np.maximum(apart[..., 0], apart[..., 1]), apart[..., 2])
    if (apart <= FLAT_LEVELS).mean() < MIN_FLAT:
        return False
    backdrop = _cells(apart <= RINGING_LEVELS).mean(axis=2)
    solid = _cells(np.asarray(picture.convert("L")))[backdrop <= MAX_BACKDROP]
    # An icon may be solid as well, but its cells are flat where the ground's are grainy.
    return not any(np.bincount(cell).max() < len(cell) / 2 for cell in solid)


def _cells(values: np.ndarray) -> np.ndarray:
    count = len(values) // CELL_PIXELS
    cut = values[: count * CELL_PIXELS, : count * CELL_PIXELS]
    cells = cut.reshape(count, CELL_PIXELS, count, CELL_PIXELS).swapaxes(1, 2)
    return cells.reshape(count, count, -1)
