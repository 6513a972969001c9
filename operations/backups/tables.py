"""Tables as the text of COPY, which every version of PostgreSQL reads."""

from collections.abc import Iterable, Iterator

from django.apps.registry import Apps
from django.db import connection
from django.db.models import Model

from operations.backups.layout import PART_BYTES, Table
from parcelsight.database.frames import column_list, execute

# Sessions would let whoever reads a backup log in, and failed logins are soon stale.
_PASSING = {"sessions", "axes"}
# A server's own settings must neither cut a long copy short nor hide rows from it.
_NO_LIMITS = """
    SET LOCAL statement_timeout = 0; SET LOCAL lock_timeout = 0;
    SET LOCAL idle_in_transaction_session_timeout = 0; SET LOCAL row_security = off
"""


def stored_models(apps: Apps) -> dict[str, type[Model]]:
    """By the names of their tables."""
    models = apps.get_models(include_auto_created=True)
    return {
        model._meta.db_table: model
        for model in sorted(models, key=lambda model: model._meta.db_table)
        if model._meta.managed and not model._meta.proxy
    }


def kept_models(apps: Apps) -> dict[str, type[Model]]:
    models = stored_models(apps).items()
    return {table: model for table, model in models if model._meta.app_label not in _PASSING}


def lift_limits() -> None:
    execute(_NO_LIMITS)


def copied_columns(model: type[Model]) -> list[str]:
    fields = model._meta.local_concrete_fields
    return [str(field.column) for field in fields if not getattr(field, "generated", False)]


def describe(model: type[Model]) -> Table:
    next_ids = {}
    with connection.cursor() as cursor:
        for column, sequence in _sequences(model._meta.db_table).items():
            cursor.execute(f'SELECT last_value + is_called::int FROM "{sequence}"')
            next_ids[column] = cursor.fetchone()[0]
    return Table(copied_columns(model), next_ids)


def copy_out(name: str, table: Table) -> Iterator[bytes]:
    """Parts of at most PART_BYTES."""
    held = bytearray()
    with (
        connection.cursor() as cursor,
        connection.wrap_database_errors,
        cursor.copy(f'COPY "{name}" ({column_list(table.columns)}) TO STDOUT') as copy,
    ):
        for row in copy:
            held += row
            while len(held) >= PART_BYTES:
                yield bytes(held[:PART_BYTES])
                del held[:PART_BYTES]
    if held:
        yield bytes(held)


def copy_in(name: str, table: Table, parts: Iterable[bytes]) -> None:
    """Into a table that this transaction has emptied, so that its rows need no vacuum."""
    with (
        connection.cursor() as cursor,
        connection.wrap_database_errors,
        cursor.copy(f'COPY "{name}" ({column_list(table.columns)}) FROM STDIN (FREEZE)') as copy,
    ):
        for part in parts:
            copy.write(part)


def restart_sequences(name: str, table: Table) -> None:
    # Unlike setval, this is undone with its transaction.
    for column, sequence in _sequences(name).items():
        execute(f'ALTER SEQUENCE "{sequence}" RESTART WITH {table.next_ids.get(column, 1)}')


def _sequences(table: str) -> dict[str, str]:
    with connection.cursor() as cursor:
        found = connection.introspection.get_sequences(cursor, table)
    return {each["column"]: each["name"] for each in found}
