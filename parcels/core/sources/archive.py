"""Zip files that hold any other source."""

import tempfile
import zipfile
import zlib
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from parcels.core.table import ReadOptions, check_bytes, choose_layer
from parcelsight.errors import InputError

MAX_MEMBERS = 10_000
_LOOSE_SUFFIXES = (".txt", ".json", ".dat")


@contextmanager
def unpacked(
    path: Path, options: ReadOptions, suffixes: Collection[str]
) -> Iterator[tuple[Path, ReadOptions]]:
    """The one dataset meant, and the options left for it. `--layer` is MEMBER or MEMBER:LAYER."""
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        _extract(path, folder)
        datasets = {str(found.relative_to(folder)): found for found in _datasets(folder, suffixes)}
        member, _, layer = (options.layer or "").partition(":")
        named = [
            name
            for name, found in datasets.items()
            if member.casefold() in (name.casefold(), found.name.casefold(), found.stem.casefold())
        ]
        if len(named) == 1:
            yield datasets[named[0]], replace(options, layer=layer or None)
            return
        # A readme or a metadata file is no rival to the data.
        rivals = [n for n in datasets if not n.lower().endswith(_LOOSE_SUFFIXES)] or list(datasets)
        wanted = None if len(rivals) == 1 else options.layer
        yield datasets[choose_layer(rivals, wanted, path.name)], options


def _extract(path: Path, folder: Path) -> None:
    try:
        with zipfile.ZipFile(path) as archive:
            members = archive.infolist()
            if len(members) > MAX_MEMBERS:
                raise InputError(f"{path.name} holds more than {MAX_MEMBERS:,} files.")
            check_bytes(sum(member.file_size for member in members), path.name)
            archive.extractall(folder)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise InputError(f"{path.name} cannot be unpacked: {error}.") from error


def _datasets(folder: Path, suffixes: Collection[str]) -> Iterator[Path]:
    entries = sorted(folder.iterdir())
    shapefiles = {entry.stem for entry in entries if entry.suffix.lower() == ".shp"}
    for entry in entries:
        suffix = entry.suffix.lower()
        if entry.name.startswith((".", "__MACOSX")) or (
            suffix == ".dbf" and entry.stem in shapefiles
        ):
            continue
        if suffix in suffixes:
            yield entry
        elif entry.is_dir():
            yield from _datasets(entry, suffixes)
