"""The steps of the published method, joined."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from condition.core.patches.relevance import RelevanceFilter
from condition.core.patches.sampling import choose_patches
from condition.core.patches.settings import BOX, PatchSettings
from condition.core.patches.voting import vote
from condition.core.readings import NO_BUILDING, STEPS, as_readings
from imagery.core.pictures import open_rgb
from imagery.core.regions import cut_square
from parcels.core.roles import CONDITIONS
from parcelsight.errors import NotEnoughDataError
from parcelsight.parallel import side_by_side, slices
from parcelsight.progress import track

PHOTO_PIXELS, PATCH_PIXELS = 600, 256
PHOTOS_AT_ONCE = 64


def cut_patches(
    pictures: Sequence[str], read: Callable[[str], bytes], settings: PatchSettings
) -> pd.DataFrame:
    """For each patch: its `picture`, its box and its `jpeg`."""

    def cut(picture: str) -> pd.DataFrame:
        photo = open_rgb(read(picture), PHOTO_PIXELS)
        boxes = choose_patches(photo, settings)
        files = [cut_square(photo, box, PATCH_PIXELS) for box in boxes]
        return pd.DataFrame(boxes, columns=BOX).assign(picture=picture, jpeg=files)

    cutting = track(side_by_side(cut, pictures), "Choosing patches", len(pictures))
    return pd.concat(cutting, ignore_index=True)


@dataclass
class PatchModel:
    settings: PatchSettings
    relevance: RelevanceFilter
    weights: bytes

    @classmethod
    def fit(
        cls,
        patches: pd.DataFrame,
        labels: pd.Series,
        relevance: RelevanceFilter,
        settings: PatchSettings,
        seed: int,
        checkpoint: Path,
    ) -> "PatchModel":
        """`labels` is indexed by picture. Each patch of a building takes its photo's."""
        from condition.core.patches.classifier import fine_tune

        kept = patches[relevance.shows_building(patches["jpeg"].tolist())]
        wanted = kept["picture"].map(labels).to_numpy("int64", copy=True)
        if len(set(wanted)) < 2:
            raise NotEnoughDataError("Too few patches of the graded photos show a building.")
        weights = fine_tune(kept["jpeg"].tolist(), wanted, settings, seed, checkpoint)
        return cls(settings, relevance, weights)

    def judge(
        self, pictures: Sequence[str], read: Callable[[str], bytes]
    ) -> Iterator[pd.DataFrame]:
        """Yields patches with their probabilities. A photo with no `building` patch keeps all."""
        from condition.core.patches.classifier import Classifier

        classifier = Classifier(self.weights, self.settings.patch_pixels)
        for part in slices(len(pictures), PHOTOS_AT_ONCE):
            patches = cut_patches(pictures[part], read, self.settings)
            patches["building"] = self.relevance.shows_building(patches["jpeg"].tolist())
            any_building = patches.groupby("picture")["building"].transform("any")
            patches = patches[patches["building"] | ~any_building]
            patches[list(CONDITIONS)] = classifier.probabilities(patches["jpeg"].tolist())
            yield patches.drop(columns="jpeg")


def count_votes(patches: pd.DataFrame, settings: PatchSettings) -> pd.DataFrame:
    """A reading for each picture, with its `patches` as rows of a box and three probabilities."""
    photos = patches.groupby("picture", sort=False)
    evidence = [own[[*BOX, *CONDITIONS]].to_numpy(float) for _, own in photos]
    votes = np.array([vote(rows[:, len(BOX) :], settings) for rows in evidence])
    shows_building = photos["building"].any()
    readings = as_readings(votes[:, 0], np.where(shows_building, "", NO_BUILDING))
    readings[list(CONDITIONS)] = votes[:, 1]
    # Votes are too coarse to rank by.
    readings["score"] = votes[:, 1] @ STEPS
    readings["patches"] = [rows.round(3).tolist() for rows in evidence]
    return readings.set_axis(shows_building.index)
