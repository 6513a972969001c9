"""Has a model read the photos that it has not read yet, and stores what it finds."""

from collections.abc import Iterator

import msgspec
import pandas as pd
from django.db.models import Exists, OuterRef, QuerySet

from condition.core.model import ConditionModel
from condition.core.patches.settings import METHOD as PATCH_CONVNET
from condition.core.readings import SUPPORT
from condition.models import ConditionModelRecord, Reading
from imagery.models import Kind, Photo
from imagery.services.storing import file_reader
from imagery.services.vectors import load_pictures
from parcels.services.jurisdictions import writing
from parcels.services.trained import open_model
from parcelsight.database.frames import copy_frame, read_frame
from parcelsight.model_file import load_model
from parcelsight.progress import stage


def read_new_photos(*, record: ConditionModelRecord) -> None:
    unread = read_frame(_unread(record), "picture")["picture"].unique().tolist()
    if not unread:
        return
    model = open_model(record, ConditionModel)
    if record.method == PATCH_CONVNET:
        for readings in _judge_patches(record, model, unread):
            store_readings(record=record, readings=readings)
    elif photos := load_pictures(record.jurisdiction, Kind.PHOTO, record.settings["encoder"]):
        store_readings(record=record, readings=photos.shown.join(model.read(photos)))


def store_readings(*, record: ConditionModelRecord, readings: pd.DataFrame) -> None:
    """A reading goes to the photos of its `picture`, and of its `parcel` if it names one."""
    keys = list(readings.columns.intersection(["parcel", "picture"]))
    with writing(record.jurisdiction.slug):
        unread = _unread(record)
        if "parcel" not in keys:
            unread = unread.filter(picture__in=readings["picture"].tolist())
        rows = read_frame(unread, "id", *keys).merge(readings.dropna(subset="score"), on=keys)
        stored = rows.filter([*SUPPORT, "score", "refusal", "fold"])
        if "patches" in rows:
            stored["patches"] = [msgspec.json.encode(each).decode() for each in rows["patches"]]
        copy_frame(stored.assign(model_id=record.pk, photo_id=rows["id"]), Reading)


def _unread(record: ConditionModelRecord) -> QuerySet[Photo]:
    photos = Photo.objects.filter(parcel__jurisdiction=record.jurisdiction_id)
    return photos.exclude(Exists(record.readings.filter(photo=OuterRef("pk"))))


def _judge_patches(
    record: ConditionModelRecord, model: ConditionModel, pictures: list[str]
) -> Iterator[pd.DataFrame]:
    from condition.core.patches.model import PatchModel, count_votes

    network = load_model(model.graders[0], PatchModel)
    with stage("Grading photos by their patches", len(pictures)) as advance:
        for patches in network.judge(pictures, file_reader(_unread(record))):
            yield count_votes(patches, network.settings).reset_index()
            advance(patches["picture"].nunique())
