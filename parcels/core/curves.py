"""Outlines with arcs, which Shapely cannot read, as outlines with edges."""

import csv
import tempfile
import warnings
from pathlib import Path

import numpy as np
import pandas as pd

CURVED = r"(?i)\s*(?:CURVEPOLYGON|MULTISURFACE)\b|0(?:10[ac]|00{7}[ac])[0-9a-f]+$"


def straighten(texts: pd.Series) -> np.ndarray:
    """WKB for each WKT or hex WKB, or None. GDAL does this to whatever it reads."""
    import pyogrio.raw

    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        path = Path(folder, "curves.csv")
        lines = pd.DataFrame(
            {"row": range(len(texts)), "WKT": texts.str.replace(r"\s|\"", " ", regex=True)}
        )
        lines.to_csv(path, index=False, quoting=csv.QUOTE_ALL)
        shapes = pyogrio.raw.read(path, columns=[], force_2d=True, MAX_LINE_SIZE="-1")[2]
    return shapes if shapes is not None and len(shapes) == len(texts) else np.full(len(texts), None)
