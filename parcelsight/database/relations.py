"""Which tables refer to which, for work that must cover tables that it does not know by name."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.apps import apps
from django.db import OperationalError, connection, transaction
from django.db.models import ForeignKey, Model

# Below this, checking row by row is quick enough.
MIN_ROWS = 20_000
_KEYS_TO = """
    SELECT format('ALTER TABLE %%s DROP CONSTRAINT %%I', conrelid::regclass, conname),
           format('ALTER TABLE %%s ADD CONSTRAINT %%I %%s', conrelid::regclass, conname,
                  pg_get_constraintdef(oid))
    FROM pg_constraint WHERE contype = 'f' AND confrelid = %s::regclass
"""


def keys_to(target: type[Model]) -> list[ForeignKey]:
    """Every foreign key that names the model, also those without a reverse accessor."""
    return [
        field
        for model in apps.get_models(include_auto_created=True)
        for field in model._meta.concrete_fields
        if isinstance(field, ForeignKey) and field.related_model is target
    ]


@contextmanager
def checking_keys_once(model: type[Model], *, if_rows: int) -> Iterator[None]:
    """Checks the foreign keys to a model at the end, instead of for each row that is deleted.

    That locks the tables until the transaction ends, so `if_rows` should count the rows to delete
    only where nobody else has any there.
    """
    restoring = _set_aside(model) if if_rows >= MIN_ROWS else []
    yield
    with connection.cursor() as cursor:
        if restoring:
            # A table with checks still pending cannot be altered.
            connection.check_constraints()
        for statement in restoring:
            cursor.execute(statement)


def _set_aside(model: type[Model]) -> list[str]:
    try:
        with transaction.atomic(), connection.cursor() as cursor:
            cursor.execute(_KEYS_TO, [model._meta.db_table])
            found = cursor.fetchall()
            # Waiting for another session could deadlock with it, so the usual way is taken then.
            cursor.execute("SET LOCAL lock_timeout = '2s'")
            for remove, _ in found:
                cursor.execute(remove)
            cursor.execute("SET LOCAL lock_timeout TO DEFAULT")
    except OperationalError:
        return []
    return [restore for _, restore in found]
