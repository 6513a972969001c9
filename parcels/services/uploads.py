"""Keeps an uploaded file between its preview and its import, and what last came of it."""

import json
import secrets
import shutil
import time
from pathlib import Path
from typing import Any, NotRequired, TypedDict

from django.conf import settings
from django.core.files.uploadedfile import UploadedFile
from django.utils.text import slugify

from parcels.core import limits
from parcelsight.errors import InputError
from parcelsight.summary import Summary

# An upload may hold owners' names, so one that is never imported must not stay.
KEEP_SECONDS = 3600
_OUTCOME = ".outcome"


class Outcome(TypedDict):
    """What came of the last preview or import of an upload, with the form's `choices`."""

    choices: dict[str, Any]
    columns: list[str]
    summary: NotRequired[Summary]
    refusal: NotRequired[str]


def keep_upload(*, file: UploadedFile, user_id: int) -> str:
    """The key by which the same user finds the file again."""
    limits.UPLOAD_BYTES.check(file.size or 0, "The upload")
    discard_old_uploads()
    key, given = secrets.token_hex(16), Path(file.name or "")
    folder = _folder(key, user_id)
    folder.mkdir(mode=0o700, parents=True)
    with (folder / f"{slugify(given.stem)[:100] or 'upload'}.{slugify(given.suffix)[:20]}").open(
        "wb"
    ) as kept:
        kept.writelines(file.chunks())
    return key


def kept_upload(key: str, user_id: int) -> Path:
    for path in _folder(key, user_id).glob("[!.]*"):
        return path
    raise InputError("Choose a file.")


def keep_outcome(*, key: str, user_id: int, outcome: Outcome) -> None:
    """Once the file is imported, only this stays, so that going back or reloading shows it."""
    if (folder := _folder(key, user_id)).is_dir():
        (draft := folder / f"{_OUTCOME}-{secrets.token_hex(4)}").write_text(
            json.dumps(outcome, default=str)
        )
        draft.replace(folder / _OUTCOME)
        if is_imported(outcome):
            kept_upload(key, user_id).unlink()


def kept_outcome(key: str, user_id: int) -> Outcome | None:
    try:
        return json.loads((_folder(key, user_id) / _OUTCOME).read_text())
    except FileNotFoundError:
        return None


def is_imported(outcome: Outcome | None) -> bool:
    return outcome is not None and "summary" in outcome and not outcome["summary"]["dry_run"]


def discard_upload(*, key: str, user_id: int) -> None:
    shutil.rmtree(_folder(key, user_id), ignore_errors=True)


def discard_old_uploads() -> None:
    for folder in (settings.HOME / "uploads").glob("*"):
        if folder.stat().st_mtime < time.time() - KEEP_SECONDS:
            shutil.rmtree(folder, ignore_errors=True)


def _folder(key: str, user_id: int) -> Path:
    return settings.HOME / "uploads" / f"{user_id}-{slugify(key)[:32]}"
