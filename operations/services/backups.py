"""Backs up the whole installation, and restores it."""

import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from django.apps import apps
from django.conf import settings
from django.core.files.storage import default_storage
from django.db import transaction

from imagery.models import Picture
from imagery.services.storing import in_pages
from operations.backups.reading import open_backup
from operations.backups.restoring import check_room, holds_data, restore_database, restore_files
from operations.backups.writing import write_backup
from parcels.core.text import listing
from parcels.models import Jurisdiction, Topic, TrainedModel
from parcels.services.audit import record
from parcelsight.errors import InputError, SetupError
from parcelsight.storage import stored_names
from parcelsight.summary import Summary

# Folders of the home that go by the keys of rows, which mean something else after a restore.
_TIED_TO_ROWS = ("exports", "jobs", "results")


def back_up(*, path: Path, overwrite: bool = False) -> Summary:
    if not holds_data():
        raise InputError(
            f"The installation in {settings.HOME} holds nothing to back up. Check "
            "PARCELSIGHT_HOME and DATABASE_URL."
        )
    written = write_backup(path, _needed_files(), overwrite)
    if written.missing:
        raise SetupError(
            f"{path} was written, but lacks {len(written.missing):,} files that are missing from "
            f"the storage: {listing(written.missing, 3)}. Check PARCELSIGHT_HOME and "
            "PARCELSIGHT_STORAGE, or import or train again what was lost."
        )
    return {
        "file": str(path),
        "bytes": path.stat().st_size,
        "jurisdictions": _slugs(),
        "rows": written.rows,
        "files": written.files,
    }


def restore(*, path: Path, overwrite: bool = False, slug: str | None = None) -> Summary:
    """The caller keeps other commands and jobs waiting."""
    if any(path.resolve().is_relative_to(settings.HOME / each) for each in _TIED_TO_ROWS):
        raise InputError(f"{path} lies in a folder that a restore empties. Move it first.")
    with open_backup(path) as backup:
        if replaces := holds_data():
            _check_may_replace(overwrite, slug)
        inventory = backup.verify()
        check_room(inventory)
        restore_files(backup, inventory)
        made = f"{backup.contents.made:%Y-%m-%d %H:%M:%S %Z}"
        with transaction.atomic():
            restore_database(backup, inventory)
            if replaces:
                text = f"Restored the backup of {made} in place of all that was stored."
                for jurisdiction in Jurisdiction.objects.all():
                    record(jurisdiction, None, Topic.IMPORT, text)
            for folder in _TIED_TO_ROWS:
                shutil.rmtree(settings.HOME / folder, ignore_errors=True)
    return {
        "file": str(path),
        "made": made,
        "release": backup.contents.release,
        "jurisdictions": _slugs(),
        "rows": inventory.rows,
        "files": inventory.files,
        "replaced": replaces,
    }


def _check_may_replace(overwrite: bool, slug: str | None) -> None:
    slugs = _slugs()
    if not overwrite:
        raise InputError(
            f"This installation holds data ({listing(slugs) or 'users or tokens'}). Restore into "
            "an empty one, or add --overwrite to replace all of it."
        )
    if slug and set(slugs) - {slug.lower()}:
        raise InputError(
            f"A restore replaces every jurisdiction ({listing(slugs)}), not {slug} alone. Leave "
            "out --jurisdiction to go on."
        )


def _slugs() -> list[str]:
    return sorted(Jurisdiction.objects.values_list("slug", flat=True))


def _needed_files() -> Iterator[str]:
    """Pictures are found by their rows, which is quicker than listing millions of them."""
    names = {
        name
        for model in apps.get_models()
        if issubclass(model, TrainedModel)
        for row in model._default_manager.values_list("file", "report")
        for name in row
    }
    with suppress(FileNotFoundError):
        for folder in set(default_storage.listdir("")[0]) - {"pictures"}:
            names.update(stored_names(folder))
    yield from sorted(names)
    for page in in_pages(Picture.objects.filter(is_kept=True)):
        yield from (picture.path for picture in page)
