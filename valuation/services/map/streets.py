"""Stores a jurisdiction's street map, and reads the tiles of one that is a file."""

import hashlib
from pathlib import Path

from django.core.files.storage import default_storage
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction

from parcels.models import Jurisdiction, Topic
from parcels.services.audit import Actor, record
from parcelsight.errors import InputError
from parcelsight.storage import stored_path
from valuation.core.map.street_tiles import describe_archive, read_tile
from valuation.models import StreetMap


def street_map_of(jurisdiction: Jurisdiction) -> StreetMap | None:
    return StreetMap.objects.filter(pk=jurisdiction.pk).first()


@transaction.atomic
def set_street_map(
    *,
    jurisdiction: Jurisdiction,
    actor: Actor,
    attribution: str,
    address: str = "",
    file: UploadedFile | None = None,
) -> None:
    """With neither an address nor a file, the stored file gets the new attribution."""
    old, new = street_map_of(jurisdiction), StreetMap(jurisdiction=jurisdiction, source=address)
    if file and address:
        raise InputError("Give a file or an address, not both.")
    if file:
        new.facts, new.source = describe_archive(file), file.name or "A file"
        digest = hashlib.sha256()
        for chunk in file.chunks():
            digest.update(chunk)
        new.file = f"street-maps/{digest.hexdigest()}.pmtiles"
        if not default_storage.exists(new.file):
            file.seek(0)
            default_storage.save(new.file, file)
    elif not address:
        if not (old and old.file):
            raise InputError("Give a file or an address.")
        new = old
    new.attribution = attribution
    new.save()
    # An address may hold a key.
    text = f"Set the street map to {new.source.partition('?')[0]}."
    record(jurisdiction, actor, Topic.SETTINGS, text)
    _release(old)


@transaction.atomic
def remove_street_map(*, jurisdiction: Jurisdiction, actor: Actor) -> None:
    if old := street_map_of(jurisdiction):
        old.delete()
        record(jurisdiction, actor, Topic.SETTINGS, "Removed the street map.")
        _release(old)


def street_tile(streets: StreetMap, z: int, x: int, y: int) -> bytes | None:
    with Path(stored_path(streets.file)).open("rb") as file:
        return read_tile(file, z, x, y)


def _release(old: StreetMap | None) -> None:
    """Deletes its file, unless a street map still has the same one."""
    if old and old.file and not StreetMap.objects.filter(file=old.file).exists():
        transaction.on_commit(lambda: default_storage.delete(old.file))
