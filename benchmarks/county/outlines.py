"""Lots along winding streets. Most have a few corners, and some have hundreds."""

import numpy as np
import pandas as pd
import shapely

from operations.core.town.layout import outlines

# The share of lots, and the metres between the corners of their outlines.
SPACINGS = {0.45: 100, 0.40: 12, 0.14: 4, 0.01: 0.4}


def county_outlines(county: pd.DataFrame, seed: int) -> np.ndarray:
    rng = np.random.default_rng([seed, 11])
    spacings = rng.choice(list(SPACINGS.values()), len(county), p=list(SPACINGS))[county["lot"]]
    return shapely.transform(shapely.segmentize(outlines(county), spacings), _winding)


def _winding(points: np.ndarray) -> np.ndarray:
    """A smooth bend of the whole plane, so neighbours still meet and no side is straight."""
    across = points[:, ::-1]
    return points + 45 * np.sin(across / 170) + 0.6 * np.sin(across / 3.1)
