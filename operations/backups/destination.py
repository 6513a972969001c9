"""A file that only its owner can read, and that appears whole or not at all."""

import fcntl
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from parcelsight.errors import InputError

DRAFT = "parcelsight-unfinished-"


@contextmanager
def private_whole_file(path: Path, overwrite: bool) -> Iterator[IO[bytes]]:
    _check(path, overwrite)
    path = path.resolve()
    _remove_abandoned_drafts(path.parent)
    descriptor, name = tempfile.mkstemp(prefix=DRAFT, dir=path.parent)
    draft = Path(name)
    try:
        with os.fdopen(descriptor, "wb", buffering=2**20) as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            yield file
            file.flush()
            os.fsync(file)
            _check(path, overwrite)
            draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
    _flush_folder(path.parent)


def _check(path: Path, overwrite: bool) -> None:
    if not path.parent.is_dir():
        raise InputError(f"There is no folder {path.parent}.")
    if not os.access(path.parent, os.W_OK):
        raise InputError(f"You may not write in {path.parent}. Choose another folder.")
    if path.exists() and not path.is_file():
        raise InputError(f"{path} is not a file. Name one, as in {path / 'parcelsight.backup'}.")
    if path.exists() and not overwrite:
        raise InputError(f"{path} exists. Choose another name, or add --overwrite.")


def _remove_abandoned_drafts(folder: Path) -> None:
    """A living writer holds a lock on its draft, from before its first byte."""
    for draft in folder.glob(f"{DRAFT}*"):
        with suppress(OSError):
            if draft.is_file() and draft.stat().st_size:
                with draft.open("rb") as file:
                    fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
                    draft.unlink()


def _flush_folder(folder: Path) -> None:
    """So that the new name outlasts a power cut, where the file system offers that."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
