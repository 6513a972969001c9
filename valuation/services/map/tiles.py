"""Vector tiles: parcels where they are few enough to draw, and a run's cells further out."""

from valuation.services.map.cell_tiles import cell_tile
from valuation.services.map.parcel_tiles import parcel_tile
from valuation.services.runs.cache import is_large
from valuation.services.runs.reader import RunReader

DEEPEST_ZOOM = 22
DETAIL_ZOOM_WITHOUT_RUN = 13
# Further out, addresses and labels would double a tile's size and could not be told apart.
STREET_ZOOM = 15


def is_tile(z: int, x: int, y: int) -> bool:
    return z <= DEEPEST_ZOOM and max(x, y) < 2**z


def first_zoom_of_parcels(reader: RunReader) -> int:
    if reader.run:
        return reader.run.detail_zoom
    return STREET_ZOOM if is_large(reader.jurisdiction) else DETAIL_ZOOM_WITHOUT_RUN


def map_tile(reader: RunReader, z: int, x: int, y: int, with_labels: bool = False) -> bytes:
    detail_zoom = first_zoom_of_parcels(reader)
    if z < detail_zoom:
        return cell_tile(reader.run, z, x, y) if reader.run else b""
    is_close = z >= max(STREET_ZOOM, detail_zoom + 1)
    return parcel_tile(reader, (z, x, y), is_close, with_labels and is_close)
