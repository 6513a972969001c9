"""Locks held by the database, so that they end with the process that took them."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import connection, transaction


@contextmanager
def session_lock(name: str) -> Iterator[None]:
    """Makes other holders of the same name wait, across several transactions."""
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(hashtext(%s))", [name])
        try:
            yield
        finally:
            cursor.execute("SELECT pg_advisory_unlock(hashtext(%s))", [name])


@contextmanager
def exclusive_transaction(name: str) -> Iterator[None]:
    """One transaction, which waits for any other of the same name."""
    with transaction.atomic():
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_xact_lock(hashtext(%s))", [name])
        yield
