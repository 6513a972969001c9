"""Files that are named by their content, in Django's storage: a folder or a bucket."""

import posixpath
from collections.abc import Iterator
from contextlib import suppress

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from parcelsight.errors import SetupError


def save_once(name: str, data: bytes) -> None:
    """Writes a file unless it is there whole. Rows that refer to it must come afterwards."""
    with suppress(FileNotFoundError):
        if default_storage.size(name) == len(data):
            return
    default_storage.save(name, ContentFile(data))


def read_stored(name: str, remedy: str) -> bytes:
    try:
        with default_storage.open(name) as file:
            return file.read()
    except FileNotFoundError as error:
        raise SetupError(f"The stored file {name} is missing. {remedy}") from error


def stored_path(name: str) -> str:
    """Where a person or a library opens a stored file. One in a bucket is copied there first."""
    return default_storage.path(name)


def stored_names(folder: str = "") -> Iterator[str]:
    """Every stored file under a folder, in order."""
    try:
        folders, files = default_storage.listdir(folder)
    except FileNotFoundError:
        return
    yield from (posixpath.join(folder, name) for name in sorted(files))
    for name in sorted(folders):
        yield from stored_names(posixpath.join(folder, name))
