"""Reads a street map from a PMTiles archive."""

import gzip
import zlib
from typing import IO, TypedDict

from pmtiles.reader import Reader
from pmtiles.tile import Compression, MagicNumberNotFound, SpecVersionUnsupported, TileType

from parcelsight.errors import InputError

_CONTENT_TYPES = {
    TileType.MVT: "application/vnd.mapbox-vector-tile",
    TileType.PNG: "image/png",
    TileType.JPEG: "image/jpeg",
    TileType.WEBP: "image/webp",
    TileType.AVIF: "image/avif",
}
_DAMAGE = (MagicNumberNotFound, SpecVersionUnsupported, gzip.BadGzipFile, zlib.error, EOFError)


class ArchiveFacts(TypedDict):
    content_type: str
    is_gzipped: bool
    minzoom: int
    maxzoom: int
    bounds: list[float]
    # None for pictures.
    layers: list[str] | None


def describe_archive(file: IO[bytes]) -> ArchiveFacts:
    try:
        header, metadata = _reader(file).header(), _reader(file).metadata()
        layers = [str(layer["id"]) for layer in metadata.get("vector_layers", [])]
    except (*_DAMAGE, ValueError, LookupError, TypeError, AttributeError) as error:
        raise InputError("The file is no PMTiles archive of version 3, or is damaged.") from error
    if header["tile_data_offset"] + header["tile_data_length"] > file.seek(0, 2):
        raise InputError("The file is cut short. Download it again.")
    kind, packing = header["tile_type"], header["tile_compression"]
    if kind not in _CONTENT_TYPES or packing in (Compression.BROTLI, Compression.ZSTD):
        raise InputError("The tiles must be MVT, PNG, JPEG, WebP or AVIF, and plain or gzipped.")
    if kind == TileType.MVT and not layers:
        raise InputError("The file does not name its layers, so it cannot be drawn.")
    return {
        "content_type": _CONTENT_TYPES[kind],
        "is_gzipped": packing == Compression.GZIP,
        "minzoom": header["min_zoom"],
        "maxzoom": header["max_zoom"],
        "bounds": [
            header[f"{edge}_e7"] / 1e7 for edge in ("min_lon", "min_lat", "max_lon", "max_lat")
        ],
        "layers": layers if kind == TileType.MVT else None,
    }


def read_tile(file: IO[bytes], z: int, x: int, y: int) -> bytes | None:
    return _reader(file).get(z, x, y)


def _reader(file: IO[bytes]) -> Reader:
    size = file.seek(0, 2)

    def read(offset: int, length: int) -> bytes:
        file.seek(min(offset, size))
        return file.read(min(length, size))

    return Reader(read)
