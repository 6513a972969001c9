"""Grades photos by their stored vectors."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from condition.core.graders import Grader
from condition.core.grading import Graded, train_grader
from condition.core.model import ConditionModel
from condition.core.splitting import whole_buildings
from condition.models import ConditionModelRecord, Reading
from imagery.core.encoders import DEFAULT_ENCODERS, find_encoder, settle_encoder
from imagery.core.frames import PictureFrame
from imagery.core.regions import region_boxes
from imagery.models import Kind
from imagery.services.photos import load_photos, with_vectors
from imagery.services.vectors import chosen_encoder
from parcels.services.trained import open_model
from parcelsight.progress import track

PHOTOS_AT_ONCE = 20_000


class VectorMethod:
    options: frozenset[str] = frozenset()
    most_photos = 30_000

    def __init__(self, grader: type[Grader]) -> None:
        self.starts_from_text = grader.starts_from_text

    def train(
        self, record: ConditionModelRecord, shown: PictureFrame, options: dict[str, Any]
    ) -> Graded:
        encoder = chosen_encoder(record.jurisdiction, Kind.PHOTO)
        if self.starts_from_text and not find_encoder(encoder).reads_text:
            encoder = settle_encoder(DEFAULT_ENCODERS[Kind.PHOTO])
        record.settings["encoder"] = encoder
        photos = with_vectors(record.jurisdiction, shown, encoder)
        return train_grader(photos, record.method, find_encoder(encoder).reads_text, record.seed)

    def read(self, record: ConditionModelRecord, unread: PictureFrame) -> Iterator[pd.DataFrame]:
        model, shown = open_model(record, ConditionModel), load_photos(record.jurisdiction)
        # A photo's fold depends on its building's other photos, which may be of other parcels.
        batches = whole_buildings(shown, shown["parcel"].isin(unread["parcel"]), PHOTOS_AT_ONCE)
        for batch in track(batches, "Grading photos", len(batches)):
            photos = with_vectors(record.jurisdiction, batch, record.settings["encoder"])
            yield batch[["parcel", "picture"]].join(model.read(photos))

    def pull(self, reading: Reading, picture: bytes) -> tuple[np.ndarray, np.ndarray]:
        from imagery.core.encoding import region_vectors

        record = reading.model
        regions = region_vectors(find_encoder(record.settings["encoder"]), picture)
        model = open_model(record, ConditionModel)
        return region_boxes(), model.pull_of_regions(regions, reading.fold or 0)
