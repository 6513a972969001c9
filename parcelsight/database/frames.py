"""Data frames into and out of the database, in bulk and inside the caller's transaction."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from django.db import connection
from django.db.models import Model, QuerySet
from psycopg.postgres import types

COPY_ROWS = 5_000
_SENT_AS = {"geometry": "bytea", "jsonb": "text"}
_JSONB_VERSION = "\x01"
DTYPES = {
    types[name].oid: dtype
    for dtype, names in {
        "float64": ["float4", "float8", "int2", "int4"],
        "Int64": ["int8"],
        "boolean": ["bool"],
        "str": ["text", "varchar"],
        "datetime64[s]": ["date"],
    }.items()
    for name in names
}


def read_frame(queryset: QuerySet[Any], *fields: str, **expressions: Any) -> pd.DataFrame:
    """The named fields of a queryset. JSON arrives as text, and geometry as EWKB."""
    sql, params = queryset.values(*fields, **expressions).query.sql_with_params()
    return read_sql(sql, params)


def read_sql(sql: str, params: Any = None) -> pd.DataFrame:
    """Empty text comes back as missing, as `copy_frame` stores missing text as empty."""
    with connection.cursor() as cursor:
        cursor.execute(sql, params)
        dtypes = {
            column.name: DTYPES.get(column.type_code, object) for column in cursor.description
        }
        frame = pd.DataFrame(cursor.fetchall(), columns=list(dtypes), dtype=object).astype(dtypes)
    return frame.replace({name: {"": np.nan} for name in dtypes if dtypes[name] == "str"})


def copy_frame(frame: pd.DataFrame, model: type[Model], table: str | None = None) -> None:
    """Appends rows by binary COPY. JSON goes in as text, and geometry as WKB."""
    stored = {
        field.column: field.db_type(connection) or ""
        for field in model._meta.concrete_fields
        if field.column
    }
    kinds = {name: stored[name].partition("(")[0] for name in frame.columns}
    statement = (
        f"COPY {table or model._meta.db_table} ({column_list(frame.columns)}) FROM STDIN "
        "(FORMAT binary)"
    )
    with (
        connection.cursor() as cursor,
        connection.wrap_database_errors,
        cursor.copy(statement) as copy,
    ):
        copy.set_types([_SENT_AS.get(kind, kind) for kind in kinds.values()])
        # The server stores one batch while the next is being converted.
        for start in range(0, len(frame), COPY_ROWS):
            batch = frame.iloc[start : start + COPY_ROWS]
            for row in zip(
                *(_cells(batch[name], kind) for name, kind in kinds.items()), strict=True
            ):
                copy.write_row(row)


def _cells(column: pd.Series, kind: str) -> list[Any]:
    """Binary COPY never casts, so each value must be of its column's own type."""
    if kind == "jsonb":
        column = _JSONB_VERSION + column.astype("str")
    elif kind == "date":
        return column.to_numpy("datetime64[D]").tolist()
    elif kind in ("smallint", "integer", "bigint"):
        column = column.astype("Int64")
    return column.to_numpy(object, na_value="" if kind == "text" else None).tolist()


def new_keys(model: type[Model], count: int) -> np.ndarray:
    """Primary keys for rows that others must refer to before they are copied in."""
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT ARRAY(SELECT nextval(sequence) FROM generate_series(1, %s)) "
            "FROM CAST(pg_get_serial_sequence(%s, 'id') AS regclass) AS sequence",
            [count, model._meta.db_table],
        )
        return np.array(cursor.fetchone()[0], "int64")


def update_rows(
    frame: pd.DataFrame, model: type[Model], rules: Mapping[str, str] = {}
) -> pd.Series:
    """Updates rows by their `id`, and returns the ids of those that changed.

    A rule is SQL for a column's value, in terms of the `stored` and the `given` row.
    """
    names = [name for name in frame.columns if name != "id"]
    if frame.empty or not names:
        return pd.Series(dtype="Int64")
    table = model._meta.db_table
    execute(f"CREATE TEMP TABLE given AS SELECT {column_list(frame.columns)} FROM {table} LIMIT 0")
    copy_frame(frame, model, "given")
    values = ", ".join(rules.get(name, f'given."{name}"') for name in names)
    stored = ", ".join(f'stored."{name}"' for name in names)
    execute("ANALYZE given")
    changed = read_sql(
        f"UPDATE {table} stored SET ({column_list(names)}) = ROW({values}) FROM given "
        f"WHERE stored.id = given.id AND ROW({stored}) IS DISTINCT FROM ROW({values}) "
        "RETURNING stored.id"
    )
    execute("DROP TABLE given")
    return changed["id"]


def execute(sql: str, params: Any = None) -> int:
    with connection.cursor() as cursor:
        cursor.execute(sql, params)
        return cursor.rowcount


def refresh_statistics(*models: type[Model]) -> None:
    """After a bulk write the planner would otherwise take the tables to be as small as before."""
    tables = ", ".join(model._meta.db_table for model in models)
    # A small sample is enough for that, and autovacuum takes the full one later.
    execute(f"SET LOCAL default_statistics_target = 10; ANALYZE {tables}")


def column_list(names: Sequence[str]) -> str:
    return ", ".join(f'"{name}"' for name in names)
