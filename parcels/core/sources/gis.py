"""GeoJSON, GeoPackage, Shapefile, DBF and file geodatabases, through GDAL."""

import re
import warnings
from pathlib import Path

import pyarrow as pa
import pyogrio
from pyogrio.errors import DataLayerError, DataSourceError

from parcels.core.sources.parquet import arrow_cells
from parcels.core.table import ReadOptions, Table, choose_layer, make_table
from parcelsight.errors import InputError

_SIGNATURES = {
    ".gpkg": rb"SQLite format 3\x00",
    ".shp": rb"\x00\x00\x27\x0a",
    ".dbf": rb".{1,15}\x00",
    ".json": rb"",
    ".geojson": rb"",
}
_HOUSEKEEPING_LAYERS = {"layer_styles", "qgis_projects"}


def read_gis(path: Path, options: ReadOptions) -> Table:
    suffix = path.suffix.lower()
    _check_content(path)
    source = f"GeoJSON:{path.resolve()}" if suffix.endswith("json") else path.resolve()
    try:
        layer = None
        if suffix in (".gpkg", ".gdb"):
            names = [n for n, _ in pyogrio.list_layers(source) if n not in _HOUSEKEEPING_LAYERS]
            layer = choose_layer(names, options.layer, path.name)
        encoding = options.encoding if suffix in (".shp", ".dbf") else None
        table = read_features(source, layer=layer, encoding=encoding)
    except (DataSourceError, DataLayerError, OSError, UnicodeError, pa.ArrowException) as error:
        advice = "" if options.encoding or "UTF" not in str(error).upper() else " Add --encoding."
        raise InputError(f"{path.name} cannot be read: {error}{advice}") from error
    if suffix == ".shp" and table.cells.columns.empty:
        raise InputError(f"{path.name} has no columns. Put its .dbf file beside it.")
    return table


def read_features(source: str | Path | bytes, **options: str | None) -> Table:
    with warnings.catch_warnings():
        # GDAL remarks on M values and open rings; geometry is checked and reported later.
        warnings.simplefilter("ignore")
        meta, columns = pyogrio.read_arrow(source, **options)
    columns.validate(full=True)
    name = meta["geometry_name"] or "wkb_geometry"
    if meta["geometry_type"] is None:
        return make_table(arrow_cells(columns))
    shapes = columns[name].to_numpy(zero_copy_only=False)
    return make_table(arrow_cells(columns.drop_columns([name])), shapes, meta["crs"])


def _check_content(path: Path) -> None:
    """GDAL picks a driver by content, and some drivers read any file or address they are told."""
    if path.is_file():
        with path.open("rb") as file:
            start = file.read(1024)
        if not re.match(_SIGNATURES.get(path.suffix.lower(), rb"(?!)"), start, re.DOTALL):
            raise InputError(f"{path.name} is damaged, or is not what its extension says.")
