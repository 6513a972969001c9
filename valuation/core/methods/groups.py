"""The groups of parcels that each get one method: a class's built parcels, or its bare lots."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from parcels.core.frames import ParcelFrame
from parcels.core.text import loose_key
from valuation.core.buildings import is_bare
from valuation.core.land.roll_split import roll_value

# Classes with few sales borrow from the others of their pool.
LAND, SMALL, LARGE = POOLS = ("bare lots", "small buildings", "large buildings")
# How many times beyond the smallest or the largest sold a parcel is still like its group's sales.
REACH = {"living_area": 1.5, "lot_area": 3, "roll_value": 2}
_LABELS = {"living_area": "living area", "lot_area": "lot", "roll_value": "value on the roll"}


@dataclass
class Score:
    """One method on one group's held-out sales."""

    sales: int
    cod: float | None
    # What takes the method's own figures to the prices of the group.
    level: float
    # Half the width of a 90% interval, in log price.
    reach: float


@dataclass
class Group:
    label: str
    pool: str
    sales: int
    method: str
    why: str
    scores: dict[str, Score]
    # Houses and their like, which are valued from sales alone.
    is_housing: bool = False
    # The least and the most of each measure that nearly all its sales have.
    ranges: dict[str, tuple[float, float]] = field(default_factory=dict)

    def unlike(self, parcels: ParcelFrame) -> pd.Series:
        """Why the group's sales cannot speak for each parcel, or missing where they can."""
        reasons, sizes = pd.Series(index=parcels.index, dtype="str"), measures_of(parcels)
        for name, (least, most) in self.ranges.items():
            label = _LABELS[name]
            reasons[sizes[name] > most * REACH[name]] = f"Its {label} is far above any sold."
            reasons[sizes[name] < least / REACH[name]] = f"Its {label} is far below any sold."
        if (main := "lot_area" if self.pool == LAND else "living_area") in self.ranges:
            reasons[sizes[main].isna()] = f"Its {_LABELS[main]} has no recorded size."
        return reasons


def group_keys(parcels: ParcelFrame) -> pd.Series:
    return loose_key(parcels["property_class"]).fillna("") + np.where(is_bare(parcels), "|lots", "")


def group_label(parcels: ParcelFrame) -> str:
    """Of the group that these parcels are in."""
    name = parcels["property_class"].min()
    label = "No class" if pd.isna(name) else f"Class {name}"
    return f"{label}, bare lots" if is_bare(parcels).iloc[0] else label


def pools_of(parcels: ParcelFrame, largest_house: float) -> np.ndarray:
    is_small = (parcels["living_area"] > 0) & (parcels["living_area"] <= largest_house)
    return np.where(is_bare(parcels), LAND, np.where(is_small, SMALL, LARGE))


def measures_of(parcels: ParcelFrame) -> pd.DataFrame:
    sizes = parcels[["living_area", "lot_area"]].assign(roll_value=roll_value(parcels))
    return sizes.where(sizes > 0)
