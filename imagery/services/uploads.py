"""Stores photos that come through the site or the API."""

import tempfile
from collections.abc import Sequence
from datetime import date
from pathlib import Path

import pandas as pd
from django.core.files.uploadedfile import UploadedFile
from django.utils.text import slugify

from imagery.core.albums import gather_album
from imagery.core.pictures import inspect_picture
from imagery.models import Photo
from imagery.services.corrections import restore_photo
from imagery.services.folders import import_photos
from imagery.services.storing import attach, camera_columns, save_file
from parcels.core import limits
from parcels.models import Jurisdiction, Parcel, Topic
from parcels.services.audit import Actor, record
from parcels.services.jurisdictions import writing
from parcelsight.errors import InputError
from parcelsight.summary import Summary


def add_photo(
    *, parcel: Parcel, file: UploadedFile, actor: Actor, taken: date | None = None
) -> tuple[Photo, bool]:
    """The photo, and whether it is new. Without `taken`, the camera's date holds."""
    if taken and taken > date.today():
        raise InputError("The date of the photo lies in the future.")
    limits.PICTURE_BYTES.check(file.size or 0, "The file")
    picture = inspect_picture(file.read())
    row = save_file(picture) | camera_columns(picture)
    row |= {"parcel_id": parcel.pk, "source": file.name, "taken": taken}
    row |= {"camera_date": picture.taken}
    jurisdiction = parcel.jurisdiction
    with writing(jurisdiction.slug):
        counts = attach(jurisdiction=jurisdiction, model=Photo, views=pd.DataFrame([row]))
        photo = parcel.photos.get(picture=picture.digest)
        if photo.set_aside == Photo.SetAside.REMOVED:
            restore_photo(photo=photo, actor=actor)
        elif not counts["unchanged"]:
            text = f"Uploaded the photo {file.name}."
            record(jurisdiction, actor, Topic.PICTURES, text, parcel)
    return photo, bool(counts["added"])


def upload_photos(
    *,
    jurisdiction: Jurisdiction,
    photos: Sequence[UploadedFile],
    manifest: UploadedFile | None,
    actor: Actor,
    dry_run: bool = False,
) -> Summary:
    """Photos and zips of them, matched as `import_photos` matches a folder."""
    limits.UPLOAD_BYTES.check(sum(file.size or 0 for file in photos), "The upload")
    with tempfile.TemporaryDirectory() as folder:
        kept = [
            (file.name or "", _keep(file, Path(folder, str(n)))) for n, file in enumerate(photos)
        ]
        suffix = slugify(Path(manifest.name or "").suffix)[:20] if manifest else ""
        return import_photos(
            jurisdiction=jurisdiction,
            folder=gather_album("the upload", kept),
            manifest=str(_keep(manifest, Path(folder, f"manifest.{suffix}"))) if manifest else None,
            actor=actor,
            dry_run=dry_run,
        )


def _keep(file: UploadedFile, path: Path) -> Path:
    with path.open("wb") as kept:
        kept.writelines(file.chunks())
    return path
