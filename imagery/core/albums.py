"""The pictures in folders, zips and uploads. Zips are read in place and never unpacked."""

import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import lru_cache, partial
from pathlib import Path, PurePosixPath
from unicodedata import normalize

from imagery.core.pictures import SUFFIXES, check_picture_size
from parcelsight.errors import InputError

MAX_ZIP_MEMBERS = 100_000
# Pictures hardly compress. A zip may expand to this many times its size, or to the allowance.
MAX_EXPANSION, EXPANSION_ALLOWANCE = 20, 200 * 2**20
OPEN_ZIPS = 8
_ENCRYPTED = 0x1
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError)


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
            inner = member.filename.replace("\\", "/").lstrip("/")
            self._add(f"{name}/{inner}", partial(self._read_member, path, member))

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
        check_picture_size(member.file_size)
        if member.flag_bits & _ENCRYPTED:
            raise InputError("The file is locked with a password.")
        # Only these two methods stop at the size that the zip declares.
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise InputError("The zip uses an unusual compression. Unpack it first.")
        with self._open_zip(path).open(member) as file:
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


def is_hidden(path: PurePosixPath | Path) -> bool:
    return any(part.startswith((".", "__MACOSX")) and part != ".." for part in path.parts)


def _members(path: Path) -> list[zipfile.ZipInfo]:
    with zipfile.ZipFile(path) as archive:
        members = [member for member in archive.infolist() if not member.is_dir()]
    if len(members) > MAX_ZIP_MEMBERS:
        raise InputError(f"The zip holds more than {MAX_ZIP_MEMBERS:,} files. Unpack it first.")
    allowed = max(MAX_EXPANSION * path.stat().st_size, EXPANSION_ALLOWANCE)
    if sum(member.file_size for member in members) > allowed:
        raise InputError(f"The zip expands to more than {MAX_EXPANSION} times its size.")
    return members


def _read_file(path: Path) -> bytes:
    check_picture_size(path.stat().st_size)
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
    except _DAMAGE as error:
        raise InputError("The zip is damaged or cut off.") from error
