"""Locks held by the database, so that they end with the process that took them."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from django.db import Error, connection, transaction


@contextmanager
def session_lock(name: str, shared: bool = False) -> Iterator[None]:
    """Makes other holders of the same name wait, across transactions, unless both share it."""
    mode = "_shared" if shared else ""
    _call(f"pg_advisory_lock{mode}", name)
    session = connection.connection
    try:
        yield
    finally:
        # A lost connection has freed the lock, and must not hide the error that came first.
        with suppress(Error):
            if connection.connection is session:
                _call(f"pg_advisory_unlock{mode}", name)


@contextmanager
def exclusive_transaction(name: str) -> Iterator[None]:
    """One transaction, which waits for any other of the same name."""
    with transaction.atomic():
        _call("pg_advisory_xact_lock", name)
        yield


def _call(function: str, name: str) -> None:
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT {function}(hashtext(%s))", [name])
