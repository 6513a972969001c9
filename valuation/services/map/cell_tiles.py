"""A tile of a run's cells, with the run's own figures and how many overrides stand in each."""

from django.db.models import F, FloatField

from parcelsight.database.prepared import Prepared, argument, sql_of
from valuation.core.fields import MEASURES
from valuation.core.map.grid import CELL_BITS, EXTENT, FINEST_CELL_ZOOM, tile_bounds
from valuation.models import Run
from valuation.services.runs.cache import in_memory
from valuation.services.runs.reader import RunReader

_FIGURES = ", ".join(("price", "land_price", "discount", "condition_score", *MEASURES))
# The arguments: the cells' zoom, the x and y of the first, how many span the tile, and its bounds.
_CELLS = f"""
    SELECT ST_AsMVT(cells, 'cells', {EXTENT}, 'shape') FROM (
        SELECT parcels, overrides, {_FIGURES},
               ST_MakeEnvelope((x - $2) * side, (y - $3 + 1) * side,
                               (x - $2 + 1) * side, (y - $3) * side) AS shape
        FROM (SELECT {EXTENT} / $4::int AS side) tile, valuation_mapcell LEFT JOIN (
            SELECT floor((longitude + 180) / 360 * across)::int AS x,
                   floor((1 - asinh(tan(radians(latitude))) / pi()) / 2 * across)::int AS y,
                   count(*) AS overrides
            FROM ({{overridden}}) places, power(2.0::float8, $1::int + {CELL_BITS}) across
            GROUP BY 1, 2
        ) counted USING (x, y)
        WHERE run_id = {{run}} AND zoom = $1 AND x >= $2 AND x < $2 + $4 AND y >= $3 AND y < $3 + $4
    ) cells"""


def cell_tile(run: Run, z: int, x: int, y: int) -> bytes:
    zoom = min(z, FINEST_CELL_ZOOM)
    across = 2 ** (CELL_BITS + zoom - z)
    query = _query(run)
    (tile,) = query.first(zoom, x * across, y * across, across, *tile_bounds(z, x, y))
    return tile or b""


@in_memory()
def _query(run: Run) -> Prepared:
    west, south, east, north = (argument(number, FloatField()) for number in range(5, 9))
    # By their centres and not the spatial index, which far out would yield the whole county.
    overridden = (
        RunReader.of(run)
        .overrides()
        .filter(
            parcel__longitude__range=(west, east),
            parcel__latitude__range=(south, north),
        )
        .values(longitude=F("parcel__longitude"), latitude=F("parcel__latitude"))
    )
    return Prepared(_CELLS.format(overridden=sql_of(overridden), run=run.pk))
