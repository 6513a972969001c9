"""Generated pictures with the statistics of real ones, for sizing the ranges of integers.

They are the same everywhere, so an encoder never depends on whose pictures it saw first.
"""

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

SHAPES = 1500


def sample_pictures(count: int, pixels: int) -> np.ndarray:
    rng = np.random.default_rng(0)
    return np.stack([_fallen_leaves(pixels, rng) for _ in range(count)])


def _fallen_leaves(pixels: int, rng: np.random.Generator) -> np.ndarray:
    """Shapes that cover one another, the small ones far commoner than the large."""
    image = Image.new("RGB", (pixels, pixels), "grey")
    pen, tint = ImageDraw.Draw(image), rng.normal(0, 15, 3)
    smallest, colourful = pixels * rng.uniform(0.004, 0.04), rng.uniform(3, 45)
    for radius in np.minimum(smallest / np.sqrt(rng.random(SHAPES)), pixels / 2):
        colour = (rng.uniform(10, 245) + tint + rng.normal(0, colourful, 3)).clip(0, 255)
        centre, reach = rng.uniform(0, pixels, 2), radius * rng.lognormal(0, 0.6, 2)
        draw = pen.ellipse if rng.random() < 0.5 else pen.rectangle
        draw([*(centre - reach), *(centre + reach)], tuple(colour.astype(int).tolist()))
    blurred = np.asarray(image.filter(ImageFilter.GaussianBlur(rng.uniform(0.3, 1.2))))
    return (blurred + rng.normal(0, 3, blurred.shape)).clip(0, 255).astype("uint8")
