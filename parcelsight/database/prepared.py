"""Queries that are asked too often to be compiled and planned each time."""

import hashlib
from typing import Any

from django.db import OperationalError, connection
from django.db.models import Field, QuerySet
from django.db.models.expressions import RawSQL


class Prepared:
    """SQL with the arguments `$1`, `$2` and so on, which PostgreSQL plans once a connection."""

    def __init__(self, sql: str) -> None:
        self.sql, self.name = sql, f"q{hashlib.sha256(sql.encode()).hexdigest()[:24]}"

    def first(self, *arguments: Any) -> Any:
        """The first row, or None. As a request's first query, it also checks the connection."""
        is_unchecked = not (connection.health_check_done or connection.in_atomic_block)
        connection.health_check_done = True
        try:
            return self._execute(arguments)
        except OperationalError:
            if not is_unchecked or connection.connection is None or connection.is_usable():
                raise
            connection.close()
            return self._execute(arguments)

    def _execute(self, arguments: tuple[Any, ...]) -> Any:
        connection.ensure_connection()
        # A cursor that is kept need not work out the types of its columns again.
        cursors = vars(connection.connection).setdefault("prepared_cursors", {})
        if self.name not in cursors:
            with connection.cursor() as cursor:
                cursor.execute(f"PREPARE {self.name} AS {self.sql}")
            call = f"EXECUTE {self.name}({', '.join(['%s'] * len(arguments))})"
            cursors[self.name] = connection.create_cursor(), call
        kept, call = cursors[self.name]
        wrap = connection.make_debug_cursor if connection.queries_logged else connection.make_cursor
        wrap(kept).execute(call, arguments)
        return kept.fetchone()


def argument(number: int, kind: "Field[Any, Any] | None" = None) -> RawSQL:
    """Stands in a queryset for a value that `Prepared.first` will give."""
    return RawSQL(f"${number}", [], kind)


def condition_of(rows: QuerySet[Any]) -> str:
    """The filter of a queryset that has no joins, for raw SQL that names the same table."""
    compiled = rows.query.get_compiler(connection=connection).compile(rows.query.where)
    return connection.ops.compose_sql(*compiled)  # type: ignore[attr-defined]


def sql_of(rows: QuerySet[Any]) -> str:
    return connection.ops.compose_sql(*rows.query.sql_with_params())  # type: ignore[attr-defined]
