"""A tile of single parcels."""

from typing import Any

from django.db.models import BooleanField, Case, F, FloatField, Func, When
from django.db.models.expressions import RawSQL

from parcels.models import Jurisdiction
from parcels.models.parcel import ParcelQuerySet
from parcelsight.database.prepared import Prepared, sql_of
from valuation.core.map.grid import BUFFER, EXTENT, tile_bounds
from valuation.models import Run
from valuation.services.runs.cache import in_memory
from valuation.services.runs.reader import RunReader

MAX_BYTES = 500_000
# How many units of a stack are drawn, and how far an outline may stray, in 4,096ths of the tile.
# The first that keeps the tile within MAX_BYTES is taken.
QUALITIES = ((1000, 1.5), (20, 3), (1, 16))
SINGLE_LABELS_ZOOM = 17
# From here on a tile is so small that Mercator bends it by under a fifth of a pixel.
FLAT_ZOOM = 11
# A tile stores each distinct value once, so fewer digits make it smaller. They are cut
# off, as rounding would lift a figure into the legend's next class.
DIGITS = {"price_per_area": 1, "change": 3, "sale_ratio": 3, "uncertainty": 3}
# Each unit of a stack also has the stack's median of these, as `stack_price` and so on.
_MEDIANS = {"condition": "percentile_disc"} | dict.fromkeys(
    ("price", "land_price", "discount", *DIGITS), "percentile_cont"
)
_OF_STACK = ", ".join(f"stack_{name}" for name in _MEDIANS)
_STACKS = ", ".join(
    f"{median}(0.5) WITHIN GROUP (ORDER BY {name}) AS stack_{name}"
    for name, median in _MEDIANS.items()
)
# The arguments: the tile's z, x and y, its bounds, and a quality.
_BOUNDS = "ST_MakeEnvelope($4, $5, $6, $7, 4326)"
_IS_NEAR = f"""parcels_parcel.geometry && ST_Expand(
    {_BOUNDS}, ($6 - $4) * {BUFFER / EXTENT}, ($7 - $5) * {BUFFER / EXTENT})"""


def _in_tile(shape: str, buffer: int) -> str:
    return f"""CASE WHEN $1 >= {FLAT_ZOOM} THEN ST_AsMVTGeom({shape}, {_BOUNDS}, {EXTENT}, {buffer})
        ELSE ST_AsMVTGeom(ST_Transform({shape}, 3857), ST_TileEnvelope($1, $2, $3), {EXTENT},
                          {buffer}) END"""


_CENTRE = _in_tile("ST_Point(longitude, latitude, 4326)", 0)
_OUTLINE = _in_tile(f"ST_Simplify(geometry, ($7 - $5) / {EXTENT} * $9::float8, true)", BUFFER)
# A stack's outline is drawn once. One smaller than the grid would vanish, so its centre stands in.
# `aside` is 1 for the unit of the middle price, then 3, 5 and so on to either side of it.
# What is drawn last lies on top, and so is what a click finds.
_PARCELS = f"""
    WITH drawn AS (
        SELECT key, {{columns}}, longitude, latitude, aside, units,
               CASE WHEN is_drawn THEN shape ELSE first_value(shape) OVER stack END AS shape
        FROM (
            SELECT *, CASE WHEN is_drawn THEN coalesce({_OUTLINE}, {_CENTRE}) END AS shape FROM (
                SELECT *, count(*) OVER stack AS units,
                       abs(4 * row_number() OVER stack
                           - 2 * greatest(count(price) OVER stack, 1) - 1) AS aside,
                       row_number() OVER stack = 1
                           OR NOT geometry = first_value(geometry) OVER stack AS is_drawn
                FROM (SELECT key, {{renamed}}, longitude, latitude, outline AS geometry
                      FROM ({{found}}) found) shown
                WINDOW stack AS (PARTITION BY longitude, latitude ORDER BY price, key
                                 ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING)
            ) stacked OFFSET 0
        ) shaped
        WINDOW stack AS (PARTITION BY longitude, latitude ORDER BY price, key
                         ROWS UNBOUNDED PRECEDING))
    SELECT (SELECT ST_AsMVT(layer, 'parcels', {EXTENT}, 'shape', 'key') FROM (
        SELECT key, {{columns}}, {_OF_STACK}, shape FROM drawn LEFT JOIN (
            SELECT longitude, latitude, {_STACKS} FROM drawn WHERE units > 1 GROUP BY 1, 2
        ) stacks USING (longitude, latitude)
        WHERE aside < 2 * $8::int OR overridden
        ORDER BY aside DESC, key) layer)"""
_LABELS = f""" || (SELECT ST_AsMVT(layer, 'labels', {EXTENT}, 'shape') FROM (
    SELECT DISTINCT ON (longitude, latitude) {{columns}}, {_CENTRE} AS shape, units,
           nullif(ST_Dimension(drawn.shape) = 0, false) AS is_point
    FROM drawn WHERE units > ($1 < {SINGLE_LABELS_ZOOM})::int
    ORDER BY longitude, latitude, id) layer)"""


def parcel_tile(
    reader: RunReader,
    place: tuple[int, int, int],
    with_address: bool,
    with_labels: bool,
) -> bytes:
    query = _query(reader.jurisdiction, reader.run, with_address, with_labels)
    for quality in QUALITIES:
        tile = query.first(*place, *tile_bounds(*place), *quality)[0] or b""
        if len(tile) <= MAX_BYTES:
            break
    return tile


def _cut(field: str, digits: int) -> Func:
    template = f"floor((%(expressions)s) * 1e{digits}::float8 + 1e-6) / 1e{digits}::float8"
    return Func(F(field), template=template, output_field=FloatField())


@in_memory()
def _query(
    jurisdiction: Jurisdiction, run: Run | None, with_address: bool, with_labels: bool
) -> Prepared:
    plain = ["condition", "condition_score", "price", "land_price", "discount"]
    shown: dict[str, Any] = {
        "id": F("account"),
        **{name: F(name) for name in plain},
        **({"address": F("run_address")} if with_address else {}),
        "class": F("property_class"),
        **{name: _cut(name, digits) for name, digits in DIGITS.items()},
        "overridden": Case(When(override__isnull=False, then=True)),
        "model_price": Case(When(price_source="override", then="model_price")),
        "model_condition": Case(When(condition_source="override", then="model_condition")),
    }
    parcels = RunReader(jurisdiction, run).parcels().filter(RawSQL(_IS_NEAR, [], BooleanField()))
    found = (
        parcels.filter(in_run=True) if run else parcels.filter(ParcelQuerySet.IS_ACTIVE)
    ).values(
        "longitude",
        "latitude",
        key=F("id"),
        outline=RawSQL("parcels_parcel.geometry", []),
        **{f"shown_{name}": value for name, value in shown.items()},
    )
    sql = (_PARCELS + _LABELS * with_labels).format(
        found=sql_of(found),
        renamed=", ".join(f'shown_{name} AS "{name}"' for name in shown),
        columns=", ".join(f'"{name}"' for name in shown),
    )
    return Prepared(sql)
