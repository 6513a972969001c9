"""Parquet and GeoParquet."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet

from parcels.core.table import ReadOptions, Table, check_size, make_table
from parcelsight.errors import InputError


def read_parquet(path: Path, options: ReadOptions) -> Table:
    try:
        file = pyarrow.parquet.ParquetFile(path)
        check_size(file.metadata.num_rows, len(file.schema_arrow))
        columns = file.read()
        geo = json.loads((columns.schema.metadata or {}).get(b"geo", "null"))
        if geo is None:
            return make_table(arrow_cells(columns))
        shapes, crs = _shapes(columns, geo)
    except (pa.ArrowException, OSError, ValueError, KeyError) as error:
        raise InputError(f"{path.name} cannot be read as Parquet: {error}") from error
    cells = arrow_cells(columns.drop_columns(list(geo["columns"])))
    return make_table(cells, shapes, crs)


def _shapes(columns: pa.Table, geo: dict[str, Any]) -> tuple[np.ndarray, str | None]:
    name = geo["primary_column"]
    # The format's default holds only where the key is absent. Null means unknown.
    crs = geo["columns"][name].get("crs", "OGC:CRS84")
    crs = json.dumps(crs) if isinstance(crs, dict) else crs
    if (encoding := geo["columns"][name]["encoding"]) == "WKB":
        return columns[name].to_numpy(), crs
    import geopandas

    field = columns.field(name).with_metadata({"ARROW:extension:name": f"geoarrow.{encoding}"})
    native = pa.table([columns[name]], schema=pa.schema([field]))
    return geopandas.GeoDataFrame.from_arrow(native).geometry.to_wkb().to_numpy(), crs


def arrow_cells(columns: pa.Table) -> pd.DataFrame:
    """Long integers become text: as floats, which blanks would make them, ids lose digits."""
    for position, column in enumerate(columns.columns):
        is_long = column.type in (pa.int64(), pa.uint64()) and column.null_count
        if is_long or pa.types.is_decimal(column.type):
            name = columns.column_names[position]
            columns = columns.set_column(position, name, column.cast(pa.string()))
    kept = [
        field.name
        for field in columns.schema
        if not pa.types.is_nested(field.type) and not field.name.startswith("__index_level")
    ]
    cells = columns.select(kept).to_pandas(ignore_metadata=True, date_as_object=False)
    return cells.reindex(pd.RangeIndex(columns.num_rows))
