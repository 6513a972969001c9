"""The pictures in folders, zips and uploads. Zips are read in place and never unpacked."""

import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import lru_cache, partial
from pathlib import Path, PurePosixPath
from unicodedata import normalize

from imagery.core.pictures import SUFFIXES
from parcels.core import limits
from parcels.core.zips import is_hidden, list_members, member_name, open_member, unzipping
from parcelsight.errors import InputError

OPEN_ZIPS = 8


@dataclass
class Album:
    """Files by name. One in a zip is named as if the zip were a folder."""

    title: str
    readers: dict[str, Callable[[], bytes]] = field(default_factory=dict)
    unreadable: dict[str, str] = field(default_factory=dict)
    others: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._open_zip = lru_cache(OPEN_ZIPS)(zipfile.ZipFile)

    def read(self, name: str) -> bytes:
        with _reading():
            return self.readers[name]()

    def add_file(self, name: str, path: Path) -> None:
        if not name.lower().endswith(".zip"):
            self._add(name, partial(_read_file, path))
            return
        try:
            with _reading():
                members = _members(path)
        except InputError as error:
            self.unreadable[_printable(name)] = str(error)
            return
        for member in members:
            self._add(f"{name}/{member_name(member)}", partial(self._read_member, path, member))

    def _add(self, given: str, reader: Callable[[], bytes]) -> None:
        path = PurePosixPath(_printable(given))
        name, copies = str(path), 1
        if is_hidden(path):
            return
        if path.suffix.lower() == ".zip":
            self.unreadable[name] = "A zip inside a zip is not opened."
        elif path.suffix.lower() not in SUFFIXES:
            self.others.append(name)
        else:
            # Phones upload every photo under one name.
            while name in self.readers:
                copies += 1
                name = str(path.with_stem(f"{path.stem} ({copies})"))
            self.readers[name] = reader

    def _read_member(self, path: Path, member: zipfile.ZipInfo) -> bytes:
        limits.PICTURE_BYTES.check(member.file_size, "The file")
        with unzipping("The zip"), open_member(self._open_zip(path), member) as file:
            return file.read(member.file_size)


def open_album(path: Path) -> Album:
    """A folder with all that lies in it, a zip, or one picture."""
    if not path.exists():
        raise InputError(f"There is no folder or zip {path}.")
    if not path.is_dir():
        return gather_album(str(path), [(path.name, path)])
    files = sorted((found.relative_to(path).as_posix(), found) for found in path.rglob("*"))
    return gather_album(str(path), (file for file in files if not file[1].is_dir()))


def gather_album(title: str, files: Iterable[tuple[str, Path]]) -> Album:
    album = Album(title)
    for name, path in files:
        if not is_hidden(PurePosixPath(name)):
            album.add_file(name, path)
    if not album.readers:
        why = "".join(f" {name}: {problem}" for name, problem in list(album.unreadable.items())[:3])
        raise InputError(f"There are no pictures ({', '.join(sorted(SUFFIXES))}) in {title}.{why}")
    return album


def _members(path: Path) -> list[zipfile.ZipInfo]:
    members = list_members(path, "The zip")
    size = sum(member.file_size for member in members)
    limits.check_expansion(size, path.stat().st_size, "the zip", limits.PICTURE_EXPANSION)
    return members


def _read_file(path: Path) -> bytes:
    limits.PICTURE_BYTES.check(path.stat().st_size, "The file")
    if not path.is_file():
        raise InputError("It is not an ordinary file.")
    return path.read_bytes()


def _printable(name: str) -> str:
    """A name need not be text that a database can hold, nor be composed as a manifest is."""
    text = normalize("NFC", name.encode(errors="surrogateescape").decode(errors="replace"))
    return "".join(letter if letter.isprintable() else " " for letter in text)


@contextmanager
def _reading() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"The file cannot be opened: {error.strerror}.") from error
