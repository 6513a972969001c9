"""Parquet and GeoParquet."""

import json
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet

from parcels.core import limits
from parcels.core.table import ReadOptions, Table, make_table
from parcelsight.errors import InputError


def read_parquet(path: Path, options: ReadOptions) -> Table:
    try:
        file = pyarrow.parquet.ParquetFile(path)
        limits.check_table(file.metadata.num_rows, len(file.schema_arrow), path.name)
        names = _plain_columns(file.schema_arrow)
        _check_size(path, file.metadata, names, options.packed_bytes or path.stat().st_size)
        geo = json.loads((file.schema_arrow.metadata or {}).get(b"geo", "null"))
        geo = geo or _native_geometry(file)
        if geo is None:
            return make_table(arrow_cells(file.read(names)))
        geo["primary_column"] = _outline_column(file, geo)
        columns = file.read(list(dict.fromkeys([*names, geo["primary_column"]])))
        vertices = columns[geo["primary_column"]].nbytes // limits.VERTEX_BYTES
        limits.VERTICES.check(vertices, path.name)
        shapes, crs = _shapes(columns, geo)
    except (pa.ArrowException, OSError, ValueError, KeyError, TypeError) as error:
        raise InputError(f"{path.name} cannot be read as Parquet: {error}") from error
    cells = arrow_cells(columns.drop_columns([name for name in names if name in geo["columns"]]))
    return make_table(cells, shapes, crs)


def _native_geometry(file: pyarrow.parquet.ParquetFile) -> dict[str, Any] | None:
    """GeoParquet 2.0 may have no `geo` key, as Parquet's own geometry types carry the system."""
    metadata, columns = file.schema_arrow.metadata or {}, {}
    for column in file.schema:
        kind = json.loads(column.logical_type.to_json())
        if kind.get("Type") in ("Geometry", "Geography"):
            crs = kind.get("crs") or "OGC:CRS84"
            if isinstance(crs, str) and crs.startswith("projjson:"):
                crs = metadata[crs.removeprefix("projjson:").encode()].decode()
            elif isinstance(crs, str) and crs.startswith("srid:"):
                crs = None if crs == "srid:0" else crs.replace("srid", "EPSG")
            columns[column.path] = {"encoding": "WKB", "crs": crs}
    return {"primary_column": next(iter(columns)), "columns": columns} if columns else None


def _outline_column(file: pyarrow.parquet.ParquetFile, geo: dict[str, Any]) -> str:
    """Of several geometry columns the one of outlines, which take more room than points."""
    names = [geo["primary_column"], *geo["columns"]]
    if len(geo["columns"]) == 1 or not file.metadata.num_rows:
        return names[0]
    first = next(file.iter_batches(columns=list(geo["columns"]), batch_size=1000))
    largest = max(names, key=lambda name: first[name].nbytes)
    return largest if first[largest].nbytes > 2 * first[names[0]].nbytes else names[0]


def _shapes(columns: pa.Table, geo: dict[str, Any]) -> tuple[np.ndarray, str | None]:
    name = geo["primary_column"]
    # The format's default holds only where the key is absent. Null means unknown.
    crs = geo["columns"][name].get("crs", "OGC:CRS84")
    crs = json.dumps(crs) if isinstance(crs, dict) else crs
    if (encoding := geo["columns"][name]["encoding"]) == "WKB":
        return columns[name].cast(pa.large_binary()).to_numpy(), crs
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
    cells = columns.select(_plain_columns(columns.schema))
    cells = cells.replace_schema_metadata().to_pandas(date_as_object=False)
    return cells.reindex(pd.RangeIndex(columns.num_rows))


def _plain_columns(schema: pa.Schema) -> list[str]:
    return [
        field.name
        for field in schema
        if not pa.types.is_nested(field.type) and not field.name.startswith("__index_level")
    ]


def _check_size(
    path: Path, about: pyarrow.parquet.FileMetaData, names: list[str], packed_bytes: int
) -> None:
    """A file holds a repeated text once, and memory holds it once for each row."""
    stored = sum(about.row_group(n).total_byte_size for n in range(about.num_row_groups))
    limits.check_unpacked_table(stored, packed_bytes, path.name)
    texts = [c.path for c in about.schema if c.physical_type == "BYTE_ARRAY" and c.path in names]
    file, size = pyarrow.parquet.ParquetFile(path, read_dictionary=texts), 0
    for batch in file.iter_batches(columns=names):
        size += sum(map(_size_in_memory, batch.columns))
        limits.check_unpacked_table(size, packed_bytes, path.name)


def _size_in_memory(column: pa.Array) -> int:
    if pa.types.is_dictionary(column.type) and not pa.types.is_primitive(column.type.value_type):
        return pc.sum(pc.binary_length(column.dictionary).take(column.indices)).as_py() or 0
    return column.nbytes
