"""Has a model read the photos that it has not read yet, and stores what it finds."""

import msgspec
import pandas as pd
from django.db.models import Exists, OuterRef

from condition.core.readings import SUPPORT
from condition.models import ConditionModelRecord, Reading
from condition.services.methods import METHODS
from imagery.models import Kind
from imagery.services.storing import current_views
from parcels.services.jurisdictions import writing
from parcelsight.database.frames import copy_frame, read_frame


def read_new_photos(*, record: ConditionModelRecord) -> None:
    if len(unread := _unread(record)):
        for readings in METHODS[record.method].read(record, unread.drop(columns="id")):
            store_readings(record=record, readings=readings)


def store_readings(*, record: ConditionModelRecord, readings: pd.DataFrame) -> None:
    """A reading names its photo by `parcel` and `picture`. One that is stored already stays."""
    readings = readings.dropna(subset="score")
    with writing(record.jurisdiction.slug):
        unread = _unread(record, readings["parcel"].unique().tolist())
        rows = unread.merge(readings, on=["parcel", "picture"])
        stored = rows.filter([*SUPPORT, "score", "refusal", "fold"])
        if "patches" in rows:
            stored["patches"] = [msgspec.json.encode(each).decode() for each in rows["patches"]]
        copy_frame(stored.assign(model_id=record.pk, photo_id=rows["id"]), Reading)


def _unread(record: ConditionModelRecord, parcels: list[int] | None = None) -> pd.DataFrame:
    photos = current_views(record.jurisdiction, Kind.PHOTO, parcels)
    is_read = Exists(record.readings.filter(photo=OuterRef("pk")))
    return read_frame(photos.exclude(is_read), "id", "parcel", "picture")
