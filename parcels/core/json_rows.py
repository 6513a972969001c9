"""A frame's rows as JSON objects and back, for the columns that differ from office to office."""

import json

import msgspec
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

DECODE_ROWS = 100_000


def encode_rows(frame: pd.DataFrame) -> pd.Series:
    """Blanks are written as null, so that a corrected file can empty a stored value."""
    if frame.columns.empty:
        return pd.Series("{}", frame.index, dtype="str")
    pieces: list[pa.Array | pa.Scalar] = []
    for position, (name, column) in enumerate(frame.items()):
        key = f"{',' if position else '{'}{json.dumps(name)}:"
        pieces += [pa.scalar(key, pa.large_string()), _json_values(column)]
    ending = [pa.scalar(text, pa.large_string()) for text in ("}", "")]
    return pd.Series(pc.binary_join_element_wise(*pieces, *ending), dtype="str").set_axis(
        frame.index
    )


def decode_rows(objects: pd.Series) -> pd.DataFrame:
    """Columns of numbers come back as floats, and all others as text."""
    texts = objects.fillna("{}").tolist()
    parts = [
        pd.DataFrame(msgspec.json.decode(f"[{','.join(texts[start : start + DECODE_ROWS])}]"))
        for start in range(0, len(texts), DECODE_ROWS)
    ]
    frame = pd.concat([pd.DataFrame(), *parts], ignore_index=True).set_axis(objects.index)
    return pd.DataFrame({name: _typed(frame[name]) for name in sorted(frame)}, objects.index)


def _json_values(column: pd.Series) -> pa.Array:
    codes, distinct = pd.factorize(column)
    if pd.api.types.is_numeric_dtype(column):
        spelled = pa.array(np.asarray(distinct, dtype="float64")).cast(pa.large_string())
    else:
        spelled = pa.array(map(msgspec.json.encode, distinct.tolist()), pa.large_string())
    with_null = pa.concat_arrays([spelled, pa.array(["null"], pa.large_string())])
    return with_null.take(np.where(codes < 0, len(distinct), codes))


def _typed(column: pd.Series) -> pd.Series:
    if pd.api.types.is_numeric_dtype(column.dropna().infer_objects()) or not column.count():
        return column.astype("float64")
    return column.astype("str")
