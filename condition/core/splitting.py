"""Splits photos so that no building, and no file, is on both sides."""

import numpy as np
import pandas as pd

from imagery.core.frames import PictureFrame
from parcels.core.groups import linked_groups


def buildings_of(shown: PictureFrame) -> np.ndarray:
    """Parcels that share a picture or a copy of it, as the units of a block do, are one."""
    return linked_groups([shown["parcel"]], [shown.get("duplicate_group", shown["picture"])])


def sample_buildings(shown: PictureFrame, most_photos: int, seed: int) -> PictureFrame:
    """The photos of random buildings, or all if they are few enough.

    Graded buildings come first, but only to half of the sample, which must also stand for the town.
    """
    if len(shown) <= most_photos:
        return shown
    buildings = buildings_of(shown)
    drawn = (
        shown["grade"].groupby(buildings).agg(["size", "count"]).sample(frac=1, random_state=seed)
    )
    graded = drawn["size"].where(drawn["count"] > 0)
    is_first = graded.cumsum() <= most_photos // 2
    sizes = pd.concat([drawn["size"][is_first], drawn["size"][~is_first]])
    kept = sizes.index[sizes.cumsum() - sizes < most_photos]
    return shown[np.isin(buildings, kept)].reset_index(drop=True)


def whole_buildings(shown: PictureFrame, wanted: pd.Series, photos: int) -> list[pd.DataFrame]:
    """The buildings that have a `wanted` photo, in batches of about so many photos."""
    buildings = buildings_of(shown)
    kept = np.isin(buildings, buildings[wanted])
    batch_of = (np.bincount(buildings[kept]).cumsum() - 1) // photos
    batches = shown[kept].groupby(batch_of[buildings[kept]])
    return [batch.reset_index(drop=True) for _, batch in batches]


def split_by_building(
    labels: np.ndarray, buildings: np.ndarray, count: int, seed: int
) -> np.ndarray:
    """Each photo's fold. Buildings are dealt out grade by grade, so rare ones spread evenly."""
    worst = pd.Series(labels).groupby(buildings).max().sample(frac=1, random_state=seed)
    dealt = pd.Series(np.arange(len(worst)) % count, worst.sort_values(kind="stable").index)
    return dealt[buildings].to_numpy()


def without_near_duplicates(shown: PictureFrame) -> np.ndarray:
    """One row for each shot, a graded one if any, so that a block of flats counts once."""
    ordered = shown.reindex(columns=["grade", "recorded"]).isna().sort_values(["grade", "recorded"])
    scenes = shown.get("duplicate_group", shown["picture"])
    return ~scenes[ordered.index].duplicated().sort_index().to_numpy()
