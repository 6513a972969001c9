"""Writes a table in the format that its file's extension names."""

import io
import json
import tempfile
from collections.abc import Callable
from pathlib import Path

import pandas as pd
import pyarrow as pa
import shapely
from pyproj import CRS

from parcels.core.geometry import WGS84
from parcelsight.errors import InputError, SetupError, one_line

EXCEL_ROWS = 1_048_575


def check_destination(path: Path) -> None:
    """Lets a command refuse a bad name before it does slow work."""
    if path.suffix.lower() not in WRITERS:
        raise InputError(
            f"Cannot write {path.name}: its extension must be one of {', '.join(WRITERS)}."
        )
    if not path.parent.is_dir():
        raise InputError(f"There is no folder {path.parent}.")


def holds_geometry(path: Path) -> bool:
    return WRITERS[path.suffix.lower()] in (_write_gis, _write_parquet)


def write_table(frame: pd.DataFrame, path: Path) -> None:
    """The file appears whole or not at all. A `geometry` column holds WKB in WGS 84."""
    check_destination(path)
    if not holds_geometry(path):
        frame = frame.drop(columns="geometry", errors="ignore")
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".") as folder:
        draft = Path(folder) / path.name
        WRITERS[path.suffix.lower()](frame, draft)
        draft.replace(path)


def _write_delimited(frame: pd.DataFrame, path: Path) -> None:
    inert = {name: _inert(column) for name, column in frame.items() if column.dtype == "str"}
    header = _inert(pd.Series(frame.columns, dtype="str")).tolist()
    separator = "\t" if path.suffix.lower() == ".tsv" else ","
    frame.assign(**inert).to_csv(path, sep=separator, index=False, header=header)


def _inert(text: pd.Series) -> pd.Series:
    """A leading apostrophe keeps a spreadsheet from running the cell as a formula."""
    risky = text.str.match(r"\s*[-=+@]|[\t\r]") & ~text.str.fullmatch(r"-\d+(\.\d+)?")
    return text.mask(risky, "'" + text)


def _write_excel(frame: pd.DataFrame, path: Path) -> None:
    import xlsxwriter

    if len(frame) > EXCEL_ROWS:
        raise InputError(f"Excel holds {EXCEL_ROWS:,} rows at most. Write CSV or GeoPackage.")
    settings = {"strings_to_formulas": False, "strings_to_urls": False, "constant_memory": True}
    # On a full disk the library would print a traceback that cannot be caught.
    packed = io.BytesIO()
    with xlsxwriter.Workbook(packed, settings) as workbook:
        sheet = workbook.add_worksheet()
        sheet.add_write_handler(str, lambda sheet, *cell: sheet.write_string(*cell))
        text = workbook.add_format({"num_format": "@"})
        for position, (name, column) in enumerate(frame.items()):
            sheet.set_column(
                position, position, max(len(name) + 2, 13), text if column.dtype == "str" else None
            )
        sheet.freeze_panes(1, 1)
        sheet.write_row(0, 0, frame.columns, workbook.add_format({"bold": True}))
        cells = frame.astype(object).where(frame.notna(), None)
        for number, row in enumerate(cells.itertuples(index=False), start=1):
            sheet.write_row(number, 0, row)
    path.write_bytes(packed.getbuffer())


def _write_gis(frame: pd.DataFrame, path: Path) -> None:
    import pyogrio
    from pyogrio.errors import DataLayerError, DataSourceError

    table, kinds = _with_shapes(frame)
    kind = kinds[0] if len(kinds) == 1 else "Unknown"
    try:
        pyogrio.write_arrow(
            table, path, geometry_name="geometry", geometry_type=kind, crs=f"EPSG:{WGS84}"
        )
    except (DataLayerError, DataSourceError) as error:
        raise _unwritten(path, one_line(error)) from error
    # GDAL keeps quiet when the last bytes do not fit.
    if path.suffix.lower() == ".geojson" and not _ends_with(path, b"\n]\n}\n"):
        raise _unwritten(path, "its end is missing")


def _ends_with(path: Path, ending: bytes) -> bool:
    with path.open("rb") as file:
        file.seek(max(path.stat().st_size - len(ending), 0))
        return file.read() == ending


def _unwritten(path: Path, cause: str) -> SetupError:
    return SetupError(f"Could not write {path.name}: {cause}. The disk may be full.")


def _write_parquet(frame: pd.DataFrame, path: Path) -> None:
    from pyarrow.parquet import write_table

    table, kinds = _with_shapes(frame)
    crs = CRS(WGS84).to_json_dict()
    columns = {"geometry": {"encoding": "WKB", "geometry_types": kinds, "crs": crs}}
    geo = {"version": "1.0.0", "primary_column": "geometry", "columns": columns}
    write_table(
        table.replace_schema_metadata(table.schema.metadata | {"geo": json.dumps(geo)}), path
    )


def _with_shapes(frame: pd.DataFrame) -> tuple[pa.Table, list[str]]:
    """With the kinds of shape in it. They stay WKB, as parsing a county's would take gigabytes."""
    shapes = frame.get("geometry", pd.Series(None, frame.index, dtype=object))
    one_of_each = {shape[:5]: shape for shape in shapes.dropna()}
    kinds = sorted({shapely.from_wkb(shape).geom_type for shape in one_of_each.values()})
    table = pa.Table.from_pandas(
        frame.drop(columns="geometry", errors="ignore"), preserve_index=False
    )
    stored = pa.array(shapes, pa.binary(), from_pandas=True)
    return table.append_column("geometry", stored), kinds


WRITERS: dict[str, Callable[[pd.DataFrame, Path], None]] = {
    ".csv": _write_delimited,
    ".tsv": _write_delimited,
    ".xlsx": _write_excel,
    ".gpkg": _write_gis,
    ".geojson": _write_gis,
    ".parquet": _write_parquet,
    ".geoparquet": _write_parquet,
}
