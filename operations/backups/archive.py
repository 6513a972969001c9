"""A tar file whose last member is the SHA-256 of every byte before it.

`tarfile` only lays out the headers here. Its reader would keep millions of members in memory,
and follow links, sparse files and extended headers that no backup holds.
"""

import hashlib
import os
import tarfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from parcelsight.errors import InputError
from parcelsight.progress import stage

CHUNK_BYTES = 2**20
LONGEST_NAME = 1024
BLOCK = tarfile.BLOCKSIZE


def _header(name: str, size: int) -> bytes:
    info = tarfile.TarInfo(name)
    info.size, info.mode = size, 0o600
    return info.tobuf(tarfile.GNU_FORMAT, "utf-8")


def _padding(size: int) -> bytes:
    return bytes(-size % BLOCK)


def _ending(digest: str) -> bytes:
    return _header("sha256", len(digest)) + digest.encode().ljust(3 * BLOCK, b"\0")


_ENDING_BYTES = len(_ending(""))


class ArchiveWriter:
    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._digest = file, hashlib.sha256()

    def add(self, name: str, data: bytes) -> None:
        self.add_chunks(name, len(data), [data])

    def add_chunks(self, name: str, size: int, chunks: Iterable[bytes]) -> None:
        self._write(_header(name, size))
        if sum(map(self._write, chunks)) != size:
            raise InputError(f"{name} changed while it was being copied. Try again.")
        self._write(_padding(size))

    def finish(self) -> None:
        self._file.write(_ending(self._digest.hexdigest()))

    def _write(self, data: bytes) -> int:
        self._digest.update(data)
        return self._file.write(data)


@dataclass(frozen=True)
class Member:
    name: str
    start: int
    size: int


class ArchiveReader:
    """It reads by position, so threads may share it."""

    def __init__(self, file: IO[bytes], path: Path) -> None:
        self.path, self._descriptor = path, file.fileno()
        self._end = os.fstat(self._descriptor).st_size - _ENDING_BYTES

    def damaged(self, how: str) -> InputError:
        return InputError(f"{self.path} is damaged: {how}. Nothing was restored.")

    def starts_with(self, name: str) -> bool:
        return self._read(0, len(name) + 1) == f"{name}\0".encode()

    def check_digest(self) -> None:
        ending = self._read(max(self._end, 0), _ENDING_BYTES)
        if not ending.startswith(b"sha256\0"):
            raise self.damaged("its end is missing, as when a copy is cut off")
        digest = hashlib.sha256()
        with stage(f"Checking {self.path.name}", self._end) as advance:
            for chunk in self.chunks(Member("", 0, self._end)):
                digest.update(chunk)
                advance(len(chunk))
        if ending != _ending(digest.hexdigest()):
            raise self.damaged("its checksum does not match")

    def members(self) -> Iterator[Member]:
        position, long_name = 0, None
        while position < self._end:
            try:
                info = tarfile.TarInfo.frombuf(self._read(position, BLOCK), "utf-8", "replace")
            except tarfile.HeaderError as error:
                raise self.damaged(f"the header at byte {position:,} cannot be read") from error
            member = Member(long_name or info.name, position + BLOCK, info.size)
            position = member.start + member.size + len(_padding(member.size))
            if member.size < 0 or position > self._end:
                raise self.damaged("its end is missing, as when a copy is cut off")
            if info.type == tarfile.GNUTYPE_LONGNAME:
                long_name = (
                    self.content(member, LONGEST_NAME).rstrip(b"\0").decode(errors="replace")
                )
                continue
            if info.type != tarfile.REGTYPE or not is_plain_name(member.name):
                raise self.damaged(f"{member.name!r} is not a plain file within it")
            long_name = None
            yield member

    def content(self, member: Member, most_bytes: int) -> bytes:
        if member.size > most_bytes:
            raise self.damaged(f"{member.name!r} is larger than any that a backup holds")
        return b"".join(self.chunks(member))

    def chunks(self, member: Member) -> Iterator[bytes]:
        for done in range(0, member.size, CHUNK_BYTES):
            yield self._read(member.start + done, min(CHUNK_BYTES, member.size - done))

    def _read(self, start: int, size: int) -> bytes:
        return os.pread(self._descriptor, size, start)


def is_plain_name(name: str) -> bool:
    """A relative path that stays where it is put."""
    return (
        name.isprintable()
        and "\\" not in name
        and not {"", ".", ".."} & set(name.split("/"))
        and len(name.encode()) < LONGEST_NAME
    )
