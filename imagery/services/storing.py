"""Stores picture files once, and attaches them to parcels."""

from typing import Any

import pandas as pd

from imagery.core.pictures import PictureFile
from imagery.models import Photo, Picture, Tile
from parcels.models import Jurisdiction
from parcels.services.jurisdictions import writing
from parcelsight.database.frames import (
    copy_frame,
    execute,
    read_frame,
    refresh_statistics,
    update_rows,
)
from parcelsight.storage import read_stored, save_once
from parcelsight.summary import Summary

# A second import without a manifest must not erase what the first one knew.
_KEEP_KNOWN = {
    "taken": "coalesce(given.taken, stored.taken)",
    "grade": "coalesce(nullif(given.grade, ''), stored.grade)",
    "source": "stored.source",
}


def save_file(file: PictureFile) -> dict[str, Any]:
    save_once(Picture(digest=file.digest, format=file.format).path, file.data)
    return {"picture_id": file.digest, "format": file.format}


def read_file(picture: Picture) -> bytes:
    return read_stored(picture.path, "Import the pictures again.")


def attach(
    *, jurisdiction: Jurisdiction, model: type[Photo] | type[Tile], views: pd.DataFrame
) -> Summary:
    """`views` has the model's columns, and each picture's `format`."""
    keys = ["parcel_id", "picture_id"]
    distinct = views.groupby(keys, as_index=False, sort=False).first()
    with writing(jurisdiction.slug):
        pictures = distinct.drop_duplicates("picture_id").sort_values("picture_id")
        execute(
            "INSERT INTO imagery_picture (digest, format) "
            "SELECT * FROM unnest(%s::text[], %s::text[]) ON CONFLICT DO NOTHING",
            [pictures["picture_id"].tolist(), pictures["format"].tolist()],
        )
        stored = read_frame(model.objects.filter(parcel__jurisdiction=jurisdiction), "id", *keys)
        rows = distinct.drop(columns="format").merge(stored, on=keys, how="left")
        new = rows["id"].isna()
        copy_frame(rows[new].drop(columns="id"), model)
        updated = len(update_rows(rows[~new].drop(columns=keys), model, _KEEP_KNOWN))
        refresh_statistics(Picture, model)
    added = int(new.sum())
    return {"added": added, "updated": updated, "unchanged": len(views) - added - updated}
