"""Vector tiles: parcels where they are few enough to draw, and a run's cells further out."""

import math
from typing import Any

from django.contrib.gis.geos import Polygon
from django.db import connection
from django.db.models import BinaryField, Case, F, QuerySet, When
from django.db.models.expressions import RawSQL

from parcels.models import Jurisdiction
from valuation.core.tiling import CELL_BITS, FINEST_CELL_ZOOM
from valuation.models import Override, Run
from valuation.services.figures import parcels_with_figures, rounded, standing_at, with_details

DEEPEST_ZOOM = 22
EXTENT, BUFFER = 4096, 64
DETAIL_ZOOM_WITHOUT_RUN = 13
# Further out, addresses and labels would double a tile's size and could not be told apart.
STREET_ZOOM, SINGLE_LABELS_ZOOM = 15, 17
# A tile stores each distinct value once, so fewer digits make it smaller.
DIGITS = {"price_per_area": 1, "change": 3, "sale_ratio": 3, "uncertainty": 3}
_CENTRE = "ST_Transform(ST_Point(longitude, latitude, 4326), 3857)"
_CENTRE_IN_TILE = f"ST_AsMVTGeom({_CENTRE}, ST_TileEnvelope(%s, %s, %s), {EXTENT}, 0)"
# An outline smaller than a tile's grid would vanish, so its centre stands in.
_SHAPE = f"""coalesce(
    ST_AsMVTGeom(ST_Transform(parcels_parcel.geometry, 3857),
                 ST_TileEnvelope(%s, %s, %s), {EXTENT}, {BUFFER}),
    {_CENTRE_IN_TILE})"""
# What is drawn last lies on top, and so stands for its stack: the unit of the middle price.
_MIDDLE_UNIT_LAST = """
    WINDOW stack AS (PARTITION BY longitude, latitude)
    ORDER BY abs(2 * row_number() OVER (stack ORDER BY shown_price, key)
                 - count(shown_price) OVER stack - 1) DESC, key"""
_CELL_SIZE = f"(2 ^ (%s + {CELL_BITS}))"
_CELL_OF_PARCEL = f"""
    floor((longitude + 180) / 360 * {_CELL_SIZE})::int AS x,
    floor((1 - asinh(tan(radians(latitude))) / pi()) / 2 * {_CELL_SIZE})::int AS y"""


def is_tile(z: int, x: int, y: int) -> bool:
    return z <= DEEPEST_ZOOM and max(x, y) < 2**z


def map_tile(
    jurisdiction: Jurisdiction, run: Run | None, z: int, x: int, y: int, with_labels: bool = False
) -> bytes:
    if run is None and z < DETAIL_ZOOM_WITHOUT_RUN:
        return b""
    if run and z < run.detail_zoom:
        sql, params = _cells(run, z, x, y)
    else:
        parcels = with_details(parcels_with_figures(jurisdiction, run))
        shown = parcels.filter(in_run=True) if run else parcels.filter(retirement="")
        is_close = z >= max(STREET_ZOOM, run.detail_zoom + 1 if run else 0)
        sql, params = _parcels(shown, z, x, y, is_close, with_labels and is_close)
    with connection.cursor() as cursor:
        cursor.execute(sql, params)
        return bytes(cursor.fetchone()[0] or b"")


def _cells(run: Run, z: int, x: int, y: int) -> tuple[str, list[Any]]:
    """The run's own figures, and how many overrides stand in each cell."""
    overrides = Override.objects.filter(
        standing_at(run),
        parcel__jurisdiction=run.jurisdiction_id,
        parcel__geometry__bboverlaps=_bounds(z, x, y),
    ).values(longitude=F("parcel__longitude"), latitude=F("parcel__latitude"))
    places, params = overrides.order_by().query.sql_with_params()
    level = min(z, FINEST_CELL_ZOOM)
    bits = CELL_BITS + level - z
    spans = [edge for n in (x, y) for edge in (n << bits, ((n + 1) << bits) - 1)]
    sql = f"""
        SELECT ST_AsMVT(cells, 'cells', {EXTENT}, 'shape') FROM (
            SELECT parcels, overrides, price, discount, condition_score, {", ".join(DIGITS)},
                   ST_AsMVTGeom(ST_TileEnvelope(zoom + {CELL_BITS}, x, y),
                                ST_TileEnvelope(%s, %s, %s)) AS shape
            FROM valuation_mapcell LEFT JOIN (
                SELECT {_CELL_OF_PARCEL}, count(*) AS overrides FROM ({places}) places GROUP BY 1, 2
            ) counted USING (x, y)
            WHERE run_id = %s AND zoom = %s AND x BETWEEN %s AND %s AND y BETWEEN %s AND %s
        ) cells"""
    return sql, [z, x, y, level, level, *params, run.pk, level, *spans]


def _parcels(
    parcels: QuerySet[Any], z: int, x: int, y: int, with_address: bool, with_labels: bool
) -> tuple[str, list[Any]]:
    plain = ["condition", "condition_score", "price", "discount"]
    shown: dict[str, Any] = {
        "id": F("account"),
        **{name: F(name) for name in [*plain, *["address"] * with_address]},
        "class": F("property_class"),
        **{name: rounded(F(name), digits) for name, digits in DIGITS.items()},
        "overridden": Case(When(override__isnull=False, then=True)),
        "model_price": Case(When(price_source="override", then="model_price")),
        "model_condition": Case(When(condition_source="override", then="model_condition")),
    }
    rows = parcels.filter(geometry__bboverlaps=_bounds(z, x, y)).values(
        "longitude",
        "latitude",
        key=F("id"),
        shape=RawSQL(_SHAPE, [z, x, y] * 2, BinaryField()),
        **{f"shown_{name}": value for name, value in shown.items()},
    )
    found, params = rows.query.sql_with_params()
    columns = ", ".join(f'shown_{name} AS "{name}"' for name in shown)
    sql = f"""
        WITH found AS ({found})
        SELECT (SELECT ST_AsMVT(layer, 'parcels', {EXTENT}, 'shape', 'key')
                FROM (SELECT key, {columns}, shape FROM found {_MIDDLE_UNIT_LAST}) layer)"""
    if not with_labels:
        return sql, list(params)
    sql += f""" || (SELECT ST_AsMVT(layer, 'labels', {EXTENT}, 'shape') FROM (
        SELECT DISTINCT ON (longitude, latitude) {columns}, {_CENTRE_IN_TILE} AS shape,
               count(*) OVER (PARTITION BY longitude, latitude) AS units,
               nullif(ST_Dimension(found.shape) = 0, false) AS is_point
        FROM found ORDER BY longitude, latitude, shown_id) layer WHERE units > %s)"""
    return sql, [*params, z, x, y, int(z < SINGLE_LABELS_ZOOM)]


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
