"""Vector tiles: parcels where they are few enough to draw, and a run's cells further out."""

import math

from django.contrib.gis.geos import Polygon
from django.db import connection
from django.db.models import BinaryField, F
from django.db.models.expressions import RawSQL

from parcels.models import Jurisdiction
from valuation.core.tiling import CELL_BITS
from valuation.models import Run
from valuation.services.figures import parcels_with_figures

DEEPEST_ZOOM = 22
EXTENT, BUFFER = 4096, 64
DETAIL_ZOOM_WITHOUT_RUN = 13
# An outline smaller than a tile's grid would vanish, so its centre stands in.
_SHAPE = f"""coalesce(
    ST_AsMVTGeom(ST_Transform(parcels_parcel.geometry, 3857),
                 ST_TileEnvelope(%s, %s, %s), {EXTENT}, {BUFFER}),
    ST_AsMVTGeom(ST_Transform(ST_Point(longitude, latitude, 4326), 3857),
                 ST_TileEnvelope(%s, %s, %s), {EXTENT}, 0))"""
_CELLS = f"""
    SELECT ST_AsMVT(cells, 'cells', {EXTENT}, 'shape') FROM (
        SELECT parcels, price, discount, condition_score,
               ST_AsMVTGeom(ST_TileEnvelope(zoom + {CELL_BITS}, x, y),
                            ST_TileEnvelope(%(z)s, %(x)s, %(y)s)) AS shape
        FROM valuation_mapcell
        WHERE run_id = %(run)s AND zoom = %(z)s
          AND x BETWEEN %(x)s::int << {CELL_BITS} AND ((%(x)s::int + 1) << {CELL_BITS}) - 1
          AND y BETWEEN %(y)s::int << {CELL_BITS} AND ((%(y)s::int + 1) << {CELL_BITS}) - 1
    ) cells"""


def is_tile(z: int, x: int, y: int) -> bool:
    return z <= DEEPEST_ZOOM and max(x, y) < 2**z


def map_tile(jurisdiction: Jurisdiction, run: Run | None, z: int, x: int, y: int) -> bytes:
    if run is None and z < DETAIL_ZOOM_WITHOUT_RUN:
        return b""
    with connection.cursor() as cursor:
        if run and z < run.detail_zoom:
            cursor.execute(_CELLS, {"run": run.pk, "z": z, "x": x, "y": y})
        else:
            parcels = parcels_with_figures(jurisdiction, run).filter(
                geometry__bboverlaps=_bounds(z, x, y)
            )
            shown = parcels.filter(in_run=True) if run else parcels.filter(retirement="")
            columns = shown.values(
                "condition",
                "condition_score",
                "price",
                "discount",
                "account",
                key=F("id"),
                shape=RawSQL(_SHAPE, [z, x, y] * 2, BinaryField()),
            )
            sql, params = columns.query.sql_with_params()
            cursor.execute(
                f"SELECT ST_AsMVT(parcels, 'parcels', {EXTENT}, 'shape', 'key') FROM (SELECT key, "
                "account AS id, "
                f"condition, condition_score, price, discount, shape FROM ({sql}) figures) parcels",
                params,
            )
        return bytes(cursor.fetchone()[0] or b"")


def _bounds(z: int, x: int, y: int) -> Polygon:
    margin = BUFFER / EXTENT
    west, east = (360 * edge / 2**z - 180 for edge in (x - margin, x + 1 + margin))
    south, north = (
        math.degrees(math.atan(math.sinh(math.pi * (1 - 2 * edge / 2**z))))
        for edge in (y + 1 + margin, y - margin)
    )
    box = Polygon.from_bbox((west, south, east, north))
    box.srid = 4326
    return box
