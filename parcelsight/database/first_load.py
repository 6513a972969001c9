"""Speeds up the first large load of tables that are still empty."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import OperationalError, transaction
from django.db.models import Model

from parcelsight.database.frames import execute, read_sql

MIN_ROWS = 20_000
_SLOW_TO_MAINTAIN = """
    SELECT format('ALTER TABLE %%s DROP CONSTRAINT %%I', conrelid::regclass, conname) AS remove,
           format('ALTER TABLE %%s ADD CONSTRAINT %%I %%s', conrelid::regclass, conname,
                  pg_get_constraintdef(oid)) AS restore
    FROM pg_constraint WHERE contype = 'f' AND conrelid = ANY(%(tables)s::regclass[])
    UNION ALL
    SELECT format('DROP INDEX %%s', indexrelid::regclass), pg_get_indexdef(indexrelid)
    FROM pg_index WHERE NOT indisunique AND indrelid = ANY(%(tables)s::regclass[])
"""


@contextmanager
def first_load(rows: int, *models: type[Model]) -> Iterator[None]:
    """Checks foreign keys and builds indexes once at the end, instead of row by row.

    That locks the tables until the transaction ends, so it is done only while they hold
    nothing that anyone could be reading.
    """
    statements = (
        _set_aside([model._meta.db_table for model in models])
        if rows >= MIN_ROWS and not any(model._default_manager.exists() for model in models)
        else []
    )
    yield
    for statement in statements:
        execute(statement)


def _set_aside(tables: list[str]) -> list[str]:
    found = read_sql(_SLOW_TO_MAINTAIN, {"tables": tables})
    try:
        with transaction.atomic():
            # Waiting for another session could deadlock with it, so the usual way is taken then.
            execute("SET LOCAL lock_timeout = '50ms'")
            for statement in found["remove"]:
                execute(statement)
            execute("SET LOCAL lock_timeout TO DEFAULT")
    except OperationalError:
        return []
    return found["restore"].tolist()
