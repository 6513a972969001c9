"""Reads millions of rows through COPY and Arrow, without a Python object for each cell."""

from collections.abc import Iterator
from typing import Any

import pandas as pd
import psycopg
import pyarrow as pa
import pyarrow.csv
from django.db import connection
from django.db.models import QuerySet
from psycopg.postgres import types

from parcelsight.database.frames import DTYPES

BLOCK_BYTES = 2**24
_PARSED_AS = {
    "float64": pa.float64(),
    "Int64": pa.int64(),
    "boolean": pa.bool_(),
    "str": pa.large_string(),
    "datetime64[s]": pa.timestamp("s"),
}
_NULLABLE = {pa.int64(): pd.Int64Dtype(), pa.bool_(): pd.BooleanDtype()}


def read_large_frame(queryset: QuerySet[Any], *fields: str, **expressions: Any) -> pd.DataFrame:
    return read_large_sql(*queryset.values(*fields, **expressions).query.sql_with_params())


def read_large_sql(sql: str, params: Any = None) -> pd.DataFrame:
    """As `read_sql` for numbers, text, dates and bytes. Every other type comes back as text."""
    with connection.cursor() as cursor, connection.wrap_database_errors:
        cursor.execute(f"SELECT * FROM ({sql}) wanted LIMIT 0", params)
        kinds = {column.name: column.type_code for column in cursor.description}
        with cursor.cursor.copy(f"COPY ({sql}) TO STDOUT (FORMAT csv, HEADER)", params) as copy:
            return pd.concat([_parsed(block, kinds) for block in _blocks(copy)], ignore_index=True)


def _blocks(copy: psycopg.Copy) -> Iterator[bytearray]:
    """Whole rows, under the header."""
    header = copy.read()
    block = bytearray(header)
    for row in copy:
        block += row
        if len(block) > BLOCK_BYTES:
            yield block
            block = bytearray(header)
    yield block


def _parsed(block: bytearray, kinds: dict[str, int]) -> pd.DataFrame:
    dtypes = {name: DTYPES.get(kind, "str") for name, kind in kinds.items()}
    table = pyarrow.csv.read_csv(
        pa.BufferReader(pa.py_buffer(block)),
        pyarrow.csv.ReadOptions(block_size=len(block) + 1, use_threads=False),
        pyarrow.csv.ParseOptions(newlines_in_values=True, ignore_empty_lines=False),
        pyarrow.csv.ConvertOptions(
            column_types={name: _PARSED_AS[dtype] for name, dtype in dtypes.items()},
            null_values=[""],
            strings_can_be_null=True,
            true_values=["t"],
            false_values=["f"],
        ),
    )
    frame = table.to_pandas(types_mapper=_NULLABLE.get)
    for name in (name for name, kind in kinds.items() if kind == types["bytea"].oid):
        values = [each and bytes.fromhex(each[2:]) for each in table[name].to_pylist()]
        frame[name] = pd.Series(values, dtype=object)
    return frame
