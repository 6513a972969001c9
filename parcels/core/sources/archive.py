"""Zip files that hold any other source."""

import shutil
import tempfile
import zipfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path, PurePosixPath

from parcels.core import limits
from parcels.core.table import ReadOptions, choose_layer
from parcels.core.zips import is_hidden, list_members, member_name, open_member, unzipping
from parcelsight.errors import InputError

LONGEST_NAME_BYTES = 255
LOOSE_SUFFIXES = (".txt", ".json", ".dat")


@contextmanager
def unpacked(
    path: Path, options: ReadOptions, suffixes: Collection[str]
) -> Iterator[tuple[Path, ReadOptions]]:
    """The one dataset meant, and the options left for it. `--layer` is MEMBER or MEMBER:LAYER."""
    members = _members(path)
    datasets = datasets_among(members, suffixes)
    if not datasets and any(name.suffix.lower() == ".zip" for name in members):
        raise InputError(f"{path.name} holds another zip, which is not opened. Unpack it first.")
    dataset, options = _choose(datasets, options, path.name)
    # Nothing is written by a member's own path, which may lead anywhere.
    parts = {
        name.relative_to(dataset.parent): member
        for name, member in members.items()
        if _is_part(name, dataset)
    }
    size, packed = sum(member.file_size for member in parts.values()), path.stat().st_size
    limits.check_unpacked_table(size, packed, path.name)
    with tempfile.TemporaryDirectory() as folder:
        _extract(path, parts, Path(folder))
        yield Path(folder, dataset.name), replace(options, packed_bytes=packed)


def datasets_in_zip(path: Path, suffixes: Collection[str]) -> list[PurePosixPath]:
    """Once it is known that all of them together may be unpacked."""
    members = _members(path)
    datasets = datasets_among(members, suffixes)
    limits.TABLES.check(len(datasets), path.name)
    size = sum(
        member.file_size
        for name, member in members.items()
        if any(_is_part(name, dataset) for dataset in datasets)
    )
    limits.check_unpacked_table(size, path.stat().st_size, path.name)
    return datasets


def _members(path: Path) -> dict[PurePosixPath, zipfile.ZipInfo]:
    members = {PurePosixPath(member_name(m)): m for m in list_members(path, path.name)}
    return {name: member for name, member in members.items() if not is_hidden(name)}


def datasets_among(
    names: Collection[PurePosixPath], suffixes: Collection[str]
) -> list[PurePosixPath]:
    files = (name for name in names if not _is_geodatabase(name) and name.name != "..")
    found = {name.parent if _is_geodatabase(name.parent) else name for name in files}
    shapefiles = {name.parent / name.stem for name in found if name.suffix.lower() == ".shp"}
    return sorted(
        name
        for name in found
        if name.suffix.lower() in suffixes
        and not (name.suffix.lower() == ".dbf" and name.parent / name.stem in shapefiles)
    )


def _choose(
    datasets: list[PurePosixPath], options: ReadOptions, source: str
) -> tuple[PurePosixPath, ReadOptions]:
    member, _, layer = (options.layer or "").partition(":")
    named = [
        found
        for found in datasets
        if member.casefold() in map(str.casefold, (str(found), found.name, found.stem))
    ]
    if len(named) == 1:
        return named[0], replace(options, layer=layer or None)
    # A readme or a metadata file is no rival to the data.
    rivals = [found for found in datasets if found.suffix.lower() not in LOOSE_SUFFIXES]
    names = list(map(str, rivals or datasets))
    wanted = None if len(names) == 1 else options.layer
    return PurePosixPath(choose_layer(names, wanted, source)), options


def _is_part(name: PurePosixPath, dataset: PurePosixPath) -> bool:
    """A geodatabase is a folder, and a shapefile is several files of one name."""
    if _is_geodatabase(dataset):
        return name.parent == dataset and name.name != ".."
    if dataset.suffix.lower() in (".shp", ".dbf"):
        return (name.parent, name.stem) == (dataset.parent, dataset.stem)
    # A GeoPackage that was open keeps its latest changes beside it.
    return str(name) in (str(dataset), f"{dataset}-wal")


def _is_geodatabase(name: PurePosixPath) -> bool:
    return name.suffix.lower() == ".gdb"


def _extract(path: Path, parts: dict[PurePosixPath, zipfile.ZipInfo], folder: Path) -> None:
    with unzipping(path.name), zipfile.ZipFile(path) as archive:
        for name, member in parts.items():
            if max(len(part.encode()) for part in name.parts) > LONGEST_NAME_BYTES:
                raise InputError(f"{path.name} holds a file whose name is too long. Rename it.")
            (folder / name).parent.mkdir(exist_ok=True)
            with open_member(archive, member) as packed, (folder / name).open("wb") as file:
                shutil.copyfileobj(packed, file)
