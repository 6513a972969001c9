"""Sources that hold several tables: a zip, a folder, a workbook, a GeoPackage or a geodatabase."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path, PurePosixPath

from parcels.core import limits
from parcels.core.sources import FILE_READERS, read_source, source_name
from parcels.core.sources.archive import LOOSE_SUFFIXES, datasets_among, datasets_in_zip
from parcels.core.table import NoRowsError, ReadOptions, SeveralTablesError, Table
from parcels.core.zips import is_hidden
from parcelsight.errors import InputError


def read_tables(source: str, options: ReadOptions) -> tuple[dict[str, Table], dict[str, str]]:
    """Each table by the name that `--layer` takes, and why any other file holds none."""
    path = Path(source)
    if "://" in source or (options.layer and not _is_folder(path)):
        return {source_name(source): read_source(source, options)}, {}
    tables: dict[str, Table] = {}
    unread: dict[str, str] = {}
    places = _places(path, options)
    is_alone, cells = len(places) == 1, 0
    for name, file, layer in places:
        limits.TABLES.check(len(places), path.name)
        try:
            tables[name] = read_source(str(file), replace(options, layer=layer))
        except SeveralTablesError as several:
            is_alone, prefix = False, "" if name == path.name else f"{name}:"
            places += [
                (prefix + each, file, f"{layer}:{each}" if layer else each)
                for each in several.names
            ]
        except InputError as error:
            # A readme is no table, but a damaged table must not be passed over.
            is_loose = PurePosixPath(name).suffix.lower() in LOOSE_SUFFIXES
            if is_alone or not (is_loose or isinstance(error, NoRowsError)):
                raise
            unread[name] = str(error)
        else:
            limits.CELLS.check(cells := cells + tables[name].cells.size, path.name)
    if not tables:
        raise InputError(next(iter(unread.values()), f"{path.name} holds no table."))
    return tables, unread


def _is_folder(path: Path) -> bool:
    return path.is_dir() and path.suffix.lower() != ".gdb"


def _places(path: Path, options: ReadOptions) -> list[tuple[str, Path, str | None]]:
    """Each dataset's name, its file, and its layer in that file."""
    if _is_folder(path):
        files = list(islice(_files(path), limits.FOLDER_FILES.most + 1))
        limits.FOLDER_FILES.check(len(files), path.name)
        found = datasets_among(files, [*FILE_READERS, ".zip"])
        member, _, layer = (options.layer or "").partition(":")
        found = [each for each in found if member in ("", str(each), each.name, each.stem)]
        size = sum((path / each).stat().st_size for each in found)
        limits.SOURCE_BYTES.check(size, path.name)
        return [(str(each), path / each, layer or None) for each in found]
    if path.suffix.lower() == ".zip" and path.is_file():
        members = list(map(str, datasets_in_zip(path, FILE_READERS)))
        if len(members) > 1:
            return [(member, path, member) for member in members]
    return [(path.name, path, None)]


def _files(folder: Path) -> Iterator[PurePosixPath]:
    """Excel keeps a lock file, whose name starts with `~$`, beside an open workbook."""
    for file in folder.rglob("*"):
        name = PurePosixPath(file.relative_to(folder).as_posix())
        if file.is_file() and not is_hidden(name) and not name.name.startswith("~$"):
            yield name
