"""Stores picture files once, and attaches them to parcels."""

from collections.abc import Callable, Iterator
from typing import Any

import pandas as pd
from django.db.models import Exists, OuterRef, QuerySet

from imagery.core.pictures import PictureFile
from imagery.models import VIEWS, Photo, Picture, Tile, ViewQuerySet
from parcels.models import Jurisdiction
from parcels.services.jurisdictions import writing
from parcelsight.database.frames import (
    copy_frame,
    execute,
    read_sql,
    refresh_statistics,
    update_rows,
)
from parcelsight.database.keys import key_list
from parcelsight.storage import read_stored, save_once
from parcelsight.summary import Summary

PAGE = 1024
# A second import without a manifest must not erase what the first one knew.
_KEEP_KNOWN = {
    "taken": "coalesce(given.taken, stored.taken)",
    "grade": "coalesce(nullif(given.grade, ''), stored.grade)",
    "source": "stored.source",
}
_KEEP_WHAT_PEOPLE_SAID = {
    "taken": f"CASE WHEN stored.is_redated THEN stored.taken ELSE {_KEEP_KNOWN['taken']} END",
    "grade": f"CASE WHEN stored.graded_by_id IS NULL THEN {_KEEP_KNOWN['grade']} "
    "ELSE stored.grade END",
}
_INSERT_PICTURES = """
    INSERT INTO imagery_picture AS stored (digest, format, fingerprint, is_kept)
    SELECT * FROM unnest(%s::text[], %s::text[], %s::bytea[], %s::bool[])
    ON CONFLICT (digest) DO UPDATE
    SET is_kept = true, fingerprint = coalesce(stored.fingerprint, excluded.fingerprint)
    WHERE excluded.is_kept AND (NOT stored.is_kept OR stored.fingerprint IS NULL)
"""
FILE_COLUMNS = ["picture_id", "format", "fingerprint", "is_kept"]


def save_file(file: PictureFile) -> dict[str, Any]:
    save_once(Picture(digest=file.digest, format=file.format).path, file.data)
    return dict(zip(FILE_COLUMNS, [file.digest, file.format, file.fingerprint, True], strict=True))


def camera_columns(file: PictureFile) -> dict[str, float | None]:
    return {name: getattr(file.pose, name, None) for name in ("longitude", "latitude")}


def read_file(picture: Picture) -> bytes:
    return read_stored(picture.path, "Import the pictures again.")


def file_reader(views: ViewQuerySet) -> Callable[[str], bytes]:
    """Reads these photos' or chips' files by digest. It makes no query, so threads may share it."""
    formats = dict(views.values_list("picture", "picture__format"))
    return lambda digest: read_file(Picture(digest=digest, format=formats[digest]))


def attach(
    *, jurisdiction: Jurisdiction, model: type[Photo] | type[Tile], views: pd.DataFrame
) -> Summary:
    """`views` has the model's columns, and those of `FILE_COLUMNS`.

    A `camera_date` counts only where no other date is given or stored.
    """
    keys = ["parcel_id", "picture_id"]
    distinct = views.groupby(keys, as_index=False, sort=False).first()
    with writing(jurisdiction.slug):
        pictures = distinct.drop_duplicates("picture_id").sort_values("picture_id")
        for start in range(0, len(pictures), PAGE):
            execute(
                _INSERT_PICTURES,
                [pictures[name].iloc[start : start + PAGE].tolist() for name in FILE_COLUMNS],
            )
        stored = read_sql(
            "SELECT id, parcel_id, picture_id, taken IS NOT NULL AS is_dated "
            f"FROM {model._meta.db_table} WHERE parcel_id = ANY(%s)",
            [distinct["parcel_id"].astype("int64").tolist()],
        )
        rows = distinct.drop(columns=FILE_COLUMNS[1:]).merge(stored, on=keys, how="left")
        new, is_dated = rows["id"].isna(), rows.pop("is_dated").fillna(False).astype(bool)
        if "camera_date" in rows:
            by_camera = pd.to_datetime(rows.pop("camera_date")).mask(is_dated)
            rows["taken"] = pd.to_datetime(rows["taken"]).fillna(by_camera)
        rules = _KEEP_KNOWN | (_KEEP_WHAT_PEOPLE_SAID if model is Photo else {})
        copy_frame(rows[new].drop(columns="id"), model)
        updated = len(update_rows(rows[~new].drop(columns=keys), model, rules))
        if new.sum() > PAGE:
            refresh_statistics(Picture, model)
        if updated or new.any():
            jurisdiction.revise()
    added = int(new.sum())
    return {"added": added, "updated": updated, "unchanged": len(views) - added - updated}


def current_views(
    jurisdiction: Jurisdiction, kind: str, parcels: list[int] | None = None
) -> ViewQuerySet:
    chosen = {} if parcels is None else {"parcel__in": key_list(parcels)}
    return VIEWS[kind].objects.current().filter(parcel__jurisdiction=jurisdiction, **chosen)


def pictures_of(views: ViewQuerySet) -> QuerySet[Picture]:
    return Picture.objects.filter(Exists(views.filter(picture=OuterRef("pk"))))


def in_pages(pictures: QuerySet[Picture]) -> Iterator[list[Picture]]:
    """Holds one page at a time, and no transaction between pages."""
    last = ""
    while page := list(pictures.filter(pk__gt=last).defer("fingerprint").order_by("pk")[:PAGE]):
        yield page
        last = page[-1].pk
