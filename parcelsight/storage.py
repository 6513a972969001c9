"""Files that are named by their content, in Django's storage."""

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from parcelsight.errors import SetupError


def save_once(name: str, data: bytes) -> None:
    """Writes a file unless it is there whole. Rows that refer to it must come afterwards."""
    if not default_storage.exists(name) or default_storage.size(name) != len(data):
        default_storage.save(name, ContentFile(data))


def read_stored(name: str, remedy: str) -> bytes:
    try:
        with default_storage.open(name) as file:
            return file.read()
    except FileNotFoundError as error:
        raise SetupError(f"The stored file {name} is missing. {remedy}") from error


def stored_path(name: str) -> str:
    """Where an operator finds a stored file."""
    return default_storage.path(name)
