"""GeoJSON, GeoPackage, Shapefile, DBF and file geodatabases, through GDAL."""

import glob
import re
import warnings
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyogrio
from pyogrio.errors import DataLayerError, DataSourceError

from parcels.core import limits
from parcels.core.sources.geojson_crs import refuse_linked_crs
from parcels.core.sources.parquet import arrow_cells
from parcels.core.sources.text_bytes import likely_encoding
from parcels.core.table import ReadOptions, Table, choose_layer, make_table
from parcels.core.text import listing
from parcelsight.errors import InputError

_SIGNATURES = {
    ".gpkg": rb"SQLite format 3\x00",
    ".shp": rb"\x00\x00\x27\x0a",
    ".dbf": rb".{1,15}\x00",
    ".json": rb"",
    ".geojson": rb"",
}
_DEFAULT_LANGUAGES = (b"\x00", b"\x03", b"\x57")
_HOUSEKEEPING_LAYERS = {"layer_styles", "qgis_projects"}
# GDAL parses a GeoJSON feature whole. In its own megabytes, this is just enough for one outline.
pyogrio.set_gdal_config_options({"OGR_GEOJSON_MAX_OBJ_SIZE": "120"})


def read_gis(path: Path, options: ReadOptions) -> Table:
    suffix = path.suffix.lower()
    _check_content(path)
    is_json = suffix.endswith("json")
    if is_json:
        refuse_linked_crs(path)
    source = f"GeoJSON:{path.resolve()}" if is_json else path.resolve()
    try:
        layer = _choose_layer(path, options.layer) if suffix in (".gpkg", ".gdb") else None
        encoding = options.encoding or _dbf_encoding(path) if suffix in (".shp", ".dbf") else None
        if not is_json:
            about = pyogrio.read_info(source, layer=layer, encoding=encoding)
            limits.check_table(about["features"], len(about["fields"]), path.name)
        table = read_features(source, layer=layer, encoding=encoding)
    except UnboundLocalError as error:
        # This is how pyogrio fails on a coordinate system that is not text.
        raise InputError(
            f"The coordinate system of {path.name} is damaged. Remove any .prj, and add --crs."
        ) from error
    except (DataSourceError, DataLayerError, OSError, UnicodeError, pa.ArrowException) as error:
        if "OGR_GEOJSON_MAX_OBJ_SIZE" in str(error):
            raise InputError(
                limits.OUTLINE_VERTICES.refusal(f"An outline in {path.name}")
            ) from error
        advice = "" if options.encoding or "UTF" not in str(error).upper() else " Add --encoding."
        raise InputError(f"{path.name} cannot be read: {error}{advice}") from error
    if suffix == ".shp" and table.cells.columns.empty:
        raise InputError(f"{path.name} has no columns. Put its .dbf file beside it.")
    return table


def read_features(source: str | Path | bytes, **options: str | None) -> Table:
    batches, shapes, rows, vertices, is_curved = [], [np.empty(0, object)], 0, 0, False
    # GDAL remarks on M values and open rings; geometry is checked and reported later.
    with (
        warnings.catch_warnings(action="ignore"),
        pyogrio.open_arrow(source, use_pyarrow=True, **options) as (meta, reader),
    ):
        has_shapes = meta["geometry_type"] is not None
        name = meta["geometry_name"] or "wkb_geometry"
        schema = reader.schema
        schema = schema.remove(schema.get_field_index(name)) if has_shapes else schema
        for batch in reader:
            batch.validate(full=True)
            limits.check_table(rows := rows + len(batch), len(schema))
            if has_shapes:
                vertices += batch[name].nbytes // limits.VERTEX_BYTES
                limits.VERTICES.check(vertices, "The table")
                shapes.append(batch[name].to_numpy(zero_copy_only=False))
                is_curved |= not all(map(_is_straight, filter(None, shapes[-1])))
                batch = batch.drop_columns([name])
            batches.append(batch)
        if is_curved:
            # Only the slower way of reading turns arcs into edges.
            shapes = [pyogrio.raw.read(source, columns=[], force_2d=True, **options)[2]]
    cells = arrow_cells(pa.Table.from_batches(batches, schema))
    if not has_shapes:
        return make_table(cells)
    return make_table(cells, np.concatenate(shapes), meta["crs"])


def _choose_layer(path: Path, wanted: str | None) -> str:
    names = [name for name, _ in pyogrio.list_layers(path.resolve())]
    # GDAL leaves such layers out of its list, so the only one listed may be the wrong one.
    if any(path.glob("*.cdf")) and (wanted or "").casefold() not in map(str.casefold, names):
        raise InputError(
            f"{path.name} has compressed layers, which cannot be read. Run ArcGIS's Uncompress "
            f"File Geodatabase Data, or add --layer with one of the others: {listing(names, 30)}."
        )
    return choose_layer([n for n in names if n not in _HOUSEKEEPING_LAYERS], wanted, path.name)


def _dbf_encoding(path: Path) -> str | None:
    """Without a .cpg, GDAL goes by a byte that many programs leave at its default."""
    beside = {
        file.suffix.lower(): file for file in path.parent.glob(f"{glob.escape(path.stem)}.???")
    }
    if ".cpg" in beside or ".dbf" not in beside:
        return None
    with beside[".dbf"].open("rb") as file:
        start = file.read(32)
        if start[29:30] not in _DEFAULT_LANGUAGES:
            return None
        fields = file.read(max(int.from_bytes(start[8:10], "little") - 32, 0))
        names = b" ".join(fields[at : at + 11] for at in range(0, len(fields), 32))
        return "utf-8" if likely_encoding(names + file.read()) == "utf-8" else "cp1252"


def _is_straight(wkb: bytes) -> bool:
    """The first six kinds of WKB are points, lines and polygons. Thousands add dimensions."""
    return (wkb[1] | wkb[2] << 8) % 1000 <= 6


def _check_content(path: Path) -> None:
    """GDAL picks a driver by content, and some drivers read any file or address they are told."""
    if path.is_file():
        with path.open("rb") as file:
            start = file.read(1024)
        if not re.match(_SIGNATURES.get(path.suffix.lower(), rb"(?!)"), start, re.DOTALL):
            raise InputError(f"{path.name} is damaged, or is not what its extension says.")
