"""Writes a backup while others go on reading and writing."""

import gzip
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import msgspec
from django.conf import settings
from django.core.files import File
from django.core.files.storage import Storage
from django.db import transaction
from django.db.migrations.loader import MigrationLoader
from django.utils import timezone

from operations.backups import layout, tables
from operations.backups.archive import CHUNK_BYTES, ArchiveWriter, is_plain_name
from operations.backups.destination import private_whole_file
from parcelsight import __version__
from parcelsight.cores import usable_cores
from parcelsight.database.frames import column_list, execute
from parcelsight.errors import InputError
from parcelsight.parallel import batched
from parcelsight.progress import stage, track


@dataclass
class Written:
    rows: int = 0
    files: int = 0
    missing: list[str] = field(default_factory=list)


def write_backup(path: Path, stored_files: Iterable[str], overwrite: bool) -> Written:
    """`stored_files` must be lazy: it is read after the tables.

    A file is stored before any row names it, and is never deleted. So the files that exist
    after the snapshot include all that the snapshot needs.
    """
    if path.resolve().is_relative_to(settings.MEDIA_ROOT):
        raise InputError(f"{path} lies among the files that it would hold. Choose another folder.")
    written = Written()
    with (
        private_whole_file(path, overwrite) as file,
        ThreadPoolExecutor(layout.FILES_AT_ONCE) as pool,
    ):
        archive = ArchiveWriter(file)
        written.rows = _add_database(archive, pool)
        names = {layout.FILES: stored_files, layout.IMPORTS: _remarks()}
        with stage("Copying pictures and models"):
            for section, storage in layout.storages().items():
                for name, opened in _opened(storage, names[section], pool):
                    if opened is None:
                        written.missing.append(name)
                        continue
                    with opened:
                        chunks = iter(partial(opened.read, CHUNK_BYTES), b"")
                        archive.add_chunks(f"{section}/{name}", opened.size, chunks)
                    written.files += 1
        if written.missing and path.exists():
            raise InputError(
                f"{path} was kept, since {len(written.missing):,} files are missing from the "
                f"storage, such as {written.missing[0]}. Check PARCELSIGHT_HOME and "
                "PARCELSIGHT_STORAGE, or choose another name."
            )
        archive.finish()
    return written


@transaction.atomic
def _add_database(archive: ArchiveWriter, pool: ThreadPoolExecutor) -> int:
    """All tables as they stood at one moment. Returns the number of rows."""
    loader = MigrationLoader(None)
    models = tables.kept_models(loader.project_state().apps)
    execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
    tables.lift_limits()
    # Writers pass this lock, but a change of the schema waits. The snapshot is taken after it.
    execute(f"LOCK {column_list(list(models))} IN ACCESS SHARE MODE")
    contents = layout.Contents(
        format=layout.BACKUP_FORMAT,
        release=__version__,
        made=timezone.now(),
        migrations=sorted(loader.graph.nodes),
        tables={name: tables.describe(model) for name, model in models.items()},
    )
    archive.add(layout.CONTENTS, msgspec.json.encode(contents))
    rows, pack = 0, partial(gzip.compress, compresslevel=1, mtime=0)
    for name, table in track(contents.tables.items(), "Copying the database", len(models)):
        parts = enumerate(tables.copy_out(name, table))
        for batch in batched(parts, min(usable_cores(), 8)):
            numbers, texts = zip(*batch, strict=True)
            rows += sum(text.count(b"\n") for text in texts)
            for number, packed in zip(numbers, pool.map(pack, texts), strict=True):
                archive.add(f"{layout.DATABASE}/{name}/{number:06d}.gz", packed)
    return rows


def _remarks() -> Iterator[str]:
    for path in sorted((settings.HOME / layout.IMPORTS).glob("*/*.csv")):
        yield f"{path.parent.name}/{path.name}"


def _opened(
    storage: Storage, names: Iterable[str], pool: ThreadPoolExecutor
) -> Iterator[tuple[str, File | None]]:
    def fetch(name: str) -> File | None:
        if not is_plain_name(name):
            raise InputError(f"A backup cannot hold the stored file {name!r}. Rename or remove it.")
        try:
            return storage.open(name)
        except FileNotFoundError:
            return None

    for batch in batched(names, 4 * layout.FILES_AT_ONCE):
        yield from zip(batch, pool.map(fetch, batch), strict=True)
