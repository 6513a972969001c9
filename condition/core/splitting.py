"""Splits photos so that no building, and no file, is on both sides."""

import numpy as np
import pandas as pd

from parcels.core.groups import linked_groups


def buildings_of(shown: pd.DataFrame) -> np.ndarray:
    """Parcels that share a picture or a copy of it, as the units of a block do, are one."""
    return linked_groups([shown["parcel"]], [shown.get("scene", shown["picture"])])


def split_by_building(
    labels: np.ndarray, buildings: np.ndarray, count: int, seed: int
) -> np.ndarray:
    """Each photo's fold. Buildings are dealt out grade by grade, so rare ones spread evenly."""
    worst = pd.Series(labels).groupby(buildings).max().sample(frac=1, random_state=seed)
    dealt = pd.Series(np.arange(len(worst)) % count, worst.sort_values(kind="stable").index)
    return dealt[buildings].to_numpy()


def one_per_scene(shown: pd.DataFrame) -> np.ndarray:
    """One row for each shot, a graded one if any, so that a block of flats counts once."""
    ordered = shown.reindex(columns=["grade", "recorded"]).isna().sort_values(["grade", "recorded"])
    scenes = shown.get("scene", shown["picture"])
    return ~scenes[ordered.index].duplicated().sort_index().to_numpy()
