"""Which chips fill which part of a parcel's row of numbers.

A model keeps its layout in its encoder's name, as in "dinov2-small-168 at 25,60,250 m". Widths
joined by + share a part, and 0 stands for ready-made chips, whose width is unknown.
"""

import re
from collections.abc import Iterable

import numpy as np
import pandas as pd

from imagery.core.aerial.scales import SAME_SCALE

_PINNED = re.compile(r"(.*) at ([\d.,+]+) m")


def layout_of(widths: Iterable[float]) -> str:
    """One part for each scale among the widths, the narrowest first."""
    scales: list[list[float]] = []
    for width in sorted(widths):
        if not scales or width > scales[-1][0] * SAME_SCALE:
            scales.append([])
        scales[-1].append(width)
    return ",".join(f"{scale[len(scale) // 2]:g}" for scale in scales)


def pin(encoder: str, layout: str) -> str:
    return f"{encoder} at {layout} m"


def unpin(name: str) -> tuple[str, str | None]:
    """The encoder, and the layout if the name has one."""
    pinned = _PINNED.fullmatch(name)
    return (pinned[1], pinned[2]) if pinned else (name, None)


def widths_in(layout: str) -> list[list[tuple[float, float]]]:
    """For each part, the ranges of the widths that belong to it."""
    # A little wider than a scale, as the layout's widths are rounded.
    ratio = SAME_SCALE + 0.01
    parts = (map(float, part.split("+")) for part in layout.split(","))
    return [[(width / ratio, width * ratio) for width in part] for part in parts]


def parts_of(widths: pd.Series, layout: str) -> pd.Categorical:
    """The part that each chip belongs to. It is missing for a scale that the layout lacks."""
    given, codes = widths.fillna(0).to_numpy(), np.full(len(widths), -1)
    nearest = np.full(len(widths), np.inf)
    for number, ranges in enumerate(widths_in(layout)):
        for low, high in ranges:
            apart = np.abs(given - np.sqrt(low * high))
            fits = (low <= given) & (given <= high) & (apart < nearest)
            codes[fits], nearest[fits] = number, apart[fits]
    return pd.Categorical.from_codes(codes, layout.split(","))
