"""Stores a run's columns, and holds those in use in a web worker's memory.

They do the work of indexes on the estimates, for any mix of filters, at a fraction of the time
that indexes would add to writing a run.
"""

import json
from typing import TYPE_CHECKING, Any

import numpy as np
import psycopg
from django.db import connection

from valuation.core.runs.columns import SOURCE_FIELDS, Column, to_columns
from valuation.models import Run
from valuation.services.runs.cache import in_memory

if TYPE_CHECKING:
    import pandas as pd

# Those of three runs, which is 50 MB each for a county.
COLUMNS_IN_MEMORY = 3 * len(SOURCE_FIELDS)
_IN_ORDER = """
    SELECT string_agg(int8send(id), '' ORDER BY account) FROM parcels_parcel
    WHERE jurisdiction_id = %s"""
_INSERT = """
    INSERT INTO valuation_runcolumn (run_id, name, dtype, content, labels)
    VALUES (%s, %s, %s, %b, to_jsonb(%s::text[])) ON CONFLICT DO NOTHING"""
_READ = """
    SELECT content, dtype, labels::text FROM valuation_runcolumn WHERE run_id = %s AND name = %s"""


def keep_columns(*, run: Run, estimates: "pd.DataFrame") -> None:
    """`estimates` has the `SOURCE_FIELDS` of the whole run, in any order."""
    import pandas as pd

    with _binary_cursor() as cursor:
        [(keys,)] = cursor.execute(_IN_ORDER, [run.jurisdiction_id])
        in_order = np.frombuffer(keys or b"", ">i8").astype("int64")
        places = pd.Index(estimates["parcel_id"].to_numpy("int64")).get_indexer(in_order)
        places = places[places >= 0]
        for name, column in to_columns(estimates).items():
            values = column.values[places]
            row = [run.pk, name, values.dtype.str, values.tobytes(), column.labels]
            cursor.execute(_INSERT, row)


@in_memory(COLUMNS_IN_MEMORY)
def column_of(run: Run, name: str) -> Column:
    with _binary_cursor() as cursor:
        [(content, dtype, labels)] = cursor.execute(_READ, [run.pk, name])
    return Column(np.frombuffer(content, dtype), json.loads(labels))


def _binary_cursor() -> "psycopg.Cursor[Any]":
    """Django's own cursors send bytes as text, which is several times as slow."""
    connection.ensure_connection()
    cursor = psycopg.Cursor(connection.connection)
    cursor.format = psycopg.pq.Format.BINARY
    return cursor
