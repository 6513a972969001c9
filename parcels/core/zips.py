"""Lists a zip's files, once it is known that reading them is safe."""

import io
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePath

from parcels.core import limits
from parcelsight.errors import InputError

# The list of files stands at the end of a zip, and each entry starts with this mark.
_ENTRY, _LIST_BYTES = b"PK\x01\x02", 32 * limits.MB
_ENCRYPTED = 0x1
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OverflowError)


def list_members(path: Path, name: str) -> list[zipfile.ZipInfo]:
    with path.open("rb") as file:
        file.seek(max(file.seek(0, io.SEEK_END) - _LIST_BYTES, 0))
        limits.ZIP_MEMBERS.check(file.read().count(_ENTRY), name)
    with unzipping(name), zipfile.ZipFile(path) as archive:
        members = archive.infolist()
    limits.ZIP_MEMBERS.check(len(members), name)
    return [member for member in members if member_name(member)[-1:] not in ("", "/")]


def member_name(member: zipfile.ZipInfo) -> str:
    return member.filename.replace("\\", "/").lstrip("/")


def open_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> io.BufferedIOBase:
    if member.flag_bits & _ENCRYPTED:
        raise InputError("The zip is locked with a password. Unpack it first.")
    # Only these two methods stop at the size that the zip declares.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise InputError("The zip uses an unusual compression. Unpack it first.")
    if member.header_offset < 0:
        raise zipfile.BadZipFile
    return archive.open(member)  # type: ignore[return-value]


def is_hidden(path: PurePath) -> bool:
    return any(part.startswith((".", "__MACOSX")) and part != ".." for part in path.parts)


@contextmanager
def unzipping(name: str) -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        raise InputError(f"{name} is damaged or cut off.") from error
