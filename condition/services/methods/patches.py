"""Grades photos by the published method, whose patches vote."""

import hashlib
from collections.abc import Iterator
from dataclasses import asdict, fields, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from django.conf import settings as site

from condition.core.grading import Graded
from condition.core.model import ConditionModel
from condition.core.patches.settings import BOX, PatchSettings
from condition.models import ConditionModelRecord, Reading
from imagery.core.frames import PictureFrame
from imagery.services.photos import photo_reader
from parcels.services.trained import input_digest, open_model
from parcelsight.model_file import load_model
from parcelsight.progress import stage

RELEVANCE = "relevance_patches"


class PatchMethod:
    options = frozenset({RELEVANCE, *(setting.name for setting in fields(PatchSettings))})
    # Their patches are held in memory, at about 200 KB a photo.
    most_photos = 15_000
    starts_from_text = False

    def train(
        self, record: ConditionModelRecord, shown: PictureFrame, options: dict[str, Any]
    ) -> Graded:
        from condition.core.patches.training import train_patch_convnet

        folder = options.get(RELEVANCE)
        settings = PatchSettings(**{name: options[name] for name in options.keys() - {RELEVANCE}})
        record.settings |= asdict(settings)
        checkpoint = _checkpoint(record, shown, settings, folder)
        read = photo_reader(record.jurisdiction, shown)
        graded = train_patch_convnet(shown, read, settings, folder, record.seed, checkpoint)
        for outdated in set(checkpoint.parent.glob("*")) - {checkpoint}:
            outdated.unlink(missing_ok=True)
        return graded

    def read(self, record: ConditionModelRecord, unread: PictureFrame) -> Iterator[pd.DataFrame]:
        from condition.core.patches.model import PatchModel, count_votes

        network = load_model(open_model(record, ConditionModel).graders[0], PatchModel)
        pictures = unread["picture"].unique().tolist()
        with stage("Grading photos by their patches", len(pictures)) as advance:
            for patches in network.judge(pictures, photo_reader(record.jurisdiction, unread)):
                yield unread.merge(count_votes(patches, network.settings), on="picture")
                advance(patches["picture"].nunique())

    def pull(self, reading: Reading, picture: bytes) -> tuple[np.ndarray, np.ndarray]:
        boxes, probabilities = np.hsplit(np.array(reading.patches), [len(BOX)])
        return boxes, probabilities[:, -1] - probabilities[:, 0]


def _checkpoint(
    record: ConditionModelRecord, shown: PictureFrame, settings: PatchSettings, folder: Path | None
) -> Path:
    """More epochs or another vote go on from the same checkpoint."""
    training = replace(settings, epochs=1, vote=PatchSettings.vote, least_margin=0)
    key = (input_digest(shown[["picture", "grade", "recorded"]]), training, folder, record.seed)
    name = hashlib.sha256(repr(key).encode()).hexdigest()[:20]
    return site.HOME / "checkpoints" / record.jurisdiction.slug / f"{name}.safetensors"
