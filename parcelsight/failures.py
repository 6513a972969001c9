"""Turns failures of the database and the disk into messages for the user."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager

import psycopg
from django import db

from parcelsight.errors import InputError, SetupError, one_line

_DATABASE_FAILURES = (
    db.OperationalError,
    db.InterfaceError,
    psycopg.OperationalError,
    psycopg.InterfaceError,
)


@contextmanager
def plain_failures() -> Iterator[None]:
    try:
        yield
    except _DATABASE_FAILURES as error:
        raise SetupError(
            f"The database failed: {one_line(error)}. Once that is mended, it is safe to try again."
        ) from error
    except MemoryError as error:
        raise SetupError(
            "Memory ran out, and the unfinished step stored nothing. Use a larger machine, or "
            "import the data in parts."
        ) from error
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT):
            where = f" at {error.filename}" if error.filename else ""
            raise SetupError(f"The disk is full{where}. Make room, and try again.") from error
        raise InputError(str(error)) from error
