"""Vector tiles: parcels where they are few enough to draw, and a run's cells further out."""

from parcels.models import Jurisdiction
from valuation.models import Run
from valuation.services.remembering import is_large
from valuation.services.tile_cells import cell_tile
from valuation.services.tile_parcels import parcel_tile

DEEPEST_ZOOM = 22
DETAIL_ZOOM_WITHOUT_RUN = 13
# Further out, addresses and labels would double a tile's size and could not be told apart.
STREET_ZOOM = 15


def is_tile(z: int, x: int, y: int) -> bool:
    return z <= DEEPEST_ZOOM and max(x, y) < 2**z


def first_zoom_of_parcels(jurisdiction: Jurisdiction, run: Run | None) -> int:
    if run:
        return run.detail_zoom
    return STREET_ZOOM if is_large(jurisdiction) else DETAIL_ZOOM_WITHOUT_RUN


def map_tile(
    jurisdiction: Jurisdiction, run: Run | None, z: int, x: int, y: int, with_labels: bool = False
) -> bytes:
    detail_zoom = first_zoom_of_parcels(jurisdiction, run)
    if z < detail_zoom:
        return cell_tile(run, z, x, y) if run else b""
    is_close = z >= max(STREET_ZOOM, detail_zoom + 1)
    return parcel_tile(jurisdiction, run, (z, x, y), is_close, with_labels and is_close)
