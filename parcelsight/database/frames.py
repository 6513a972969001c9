"""Data frames into and out of the database, in bulk and inside the caller's transaction."""

import io
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
from django.db import connection
from django.db.models import Model, QuerySet, TextField
from psycopg.postgres import types

COPY_ROWS = 20_000
_DTYPES = {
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
            column.name: _DTYPES.get(column.type_code, object) for column in cursor.description
        }
        frame = pd.DataFrame(cursor.fetchall(), columns=list(dtypes), dtype=object).astype(dtypes)
    return frame.replace({name: {"": None} for name in dtypes if dtypes[name] == "str"})


def copy_frame(frame: pd.DataFrame, model: type[Model], table: str | None = None) -> None:
    """Appends rows by COPY. JSON goes in as text, and geometry as hex EWKB."""
    texts = [f.column for f in model._meta.fields if isinstance(f, TextField) and f.column in frame]
    never_null = f", FORCE_NOT_NULL ({column_list(texts)})" if texts else ""
    target = f"{table or model._meta.db_table} ({column_list(frame.columns)})"
    options = pyarrow.csv.WriteOptions(include_header=False)
    with (
        connection.cursor() as cursor,
        connection.wrap_database_errors,
        cursor.copy(f"COPY {target} FROM STDIN (FORMAT csv{never_null})") as copy,
    ):
        for start in range(0, len(frame), COPY_ROWS):
            rows = pa.Table.from_pandas(frame.iloc[start : start + COPY_ROWS], preserve_index=False)
            buffer = io.BytesIO()
            pyarrow.csv.write_csv(rows, buffer, options)
            copy.write(buffer.getbuffer())


def new_keys(model: type[Model], count: int) -> np.ndarray:
    """Primary keys for rows that others must refer to before they are copied in."""
    sql = "SELECT nextval(sequence) FROM CAST(pg_get_serial_sequence(%s, 'id') AS regclass) AS sequence, generate_series(1, %s)"
    return read_sql(sql, [model._meta.db_table, count])["nextval"].to_numpy("int64")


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
    execute(f"ANALYZE {', '.join(model._meta.db_table for model in models)}")


def column_list(names: Sequence[str]) -> str:
    return ", ".join(f'"{name}"' for name in names)
