"""Reads any supported source into a `Table`. A new format is one file and one line here."""

import re
from collections.abc import Callable
from pathlib import Path
from urllib.parse import urlsplit

from parcels.core import limits
from parcels.core.sources.arcgis import read_arcgis
from parcels.core.sources.archive import unpacked
from parcels.core.sources.delimited import read_delimited
from parcels.core.sources.excel import read_excel
from parcels.core.sources.gis import read_gis
from parcels.core.sources.parquet import read_parquet
from parcels.core.sources.postgis import read_postgis
from parcels.core.sources.socrata import read_socrata
from parcels.core.table import NoRowsError, ReadOptions, Table
from parcelsight.errors import InputError

FILE_READERS: dict[str, Callable[[Path, ReadOptions], Table]] = {
    **dict.fromkeys([".csv", ".tsv", ".tab", ".txt", ".psv", ".dat", ".gz"], read_delimited),
    **dict.fromkeys([".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"], read_excel),
    **dict.fromkeys([".parquet", ".geoparquet"], read_parquet),
    **dict.fromkeys([".geojson", ".json", ".gpkg", ".shp", ".dbf", ".gdb"], read_gis),
}
ADDRESS_READERS: dict[str, Callable[[str, ReadOptions], Table]] = {
    r"postg(res|resql|is)(\+\w+)?://": read_postgis,
    r"https?://[^?]+/(FeatureServer|MapServer)\b": read_arcgis,
    r"https?://[^?]+/[a-z0-9]{4}-[a-z0-9]{4}([./?]|$)": read_socrata,
}
# A database's password may hold any character, and digits before a slash are a port.
_LOGIN = re.compile(r"^(?:[^:/@]*:(?!\d+/)[^@]*@)?(?:[^/?#]*@)?")


def read_source(source: str, options: ReadOptions) -> Table:
    table = _read_address(source, options) if "://" in source else _read_file(Path(source), options)
    if table.cells.index.empty and not table.malformed:
        raise NoRowsError(f"{source_name(source)} has no rows.")
    return table


def source_name(source: str) -> str:
    """What to show and store for a source: no folder, password or token."""
    if "://" not in source:
        return Path(source).name
    scheme, _, rest = source.partition("://")
    return f"{scheme}://{re.split('[?#]', _LOGIN.sub('', rest))[0]}"


def _read_address(address: str, options: ReadOptions) -> Table:
    try:
        urlsplit(address if address.lower().startswith("http") else "")
    except ValueError:
        raise InputError(f"{source_name(address)} is a malformed address.") from None
    for pattern, read in ADDRESS_READERS.items():
        if re.match(pattern, address, re.IGNORECASE):
            return read(address, options)
    raise InputError(
        f"{source_name(address)} is not a PostgreSQL, ArcGIS FeatureServer or Socrata address. "
        "Download the file and import that."
    )


def _read_file(path: Path, options: ReadOptions) -> Table:
    if not path.exists():
        raise InputError(f"There is no file {path}.")
    suffix = path.suffix.lower()
    files = path.glob("*") if suffix == ".gdb" else [path]
    limits.SOURCE_BYTES.check(sum(file.stat().st_size for file in files), path.name)
    if suffix == ".zip":
        with unpacked(path, options, FILE_READERS) as (member, member_options):
            return _read_file(member, member_options)
    if path.is_dir() and suffix != ".gdb":
        raise InputError(f"{path} is a folder. Name one file in it.")
    if suffix not in FILE_READERS:
        raise InputError(
            f"{path.name} is not a kind of file that Parcelsight reads. "
            f"Use one of {', '.join(FILE_READERS)} or .zip."
        )
    return FILE_READERS[suffix](path, options)
