"""The small map of a parcel and its comparables, as parts of an SVG drawing."""

from dataclasses import asdict

from django.db import connection

from parcels.models import Parcel
from parcelsight.database.prepared import condition_of
from parcelsight.summary import Summary
from valuation.core.explanations.locator_map import HEIGHT, WIDTH, Frame

MAX_SHAPES = 3000
_SHAPES = f"""
    SELECT DISTINCT ST_Dimension(drawn) = 0, CASE WHEN ST_Dimension(drawn) = 0
        THEN format('M%%s %%sh0', round(ST_XMin(drawn)), -round(ST_YMin(drawn)))
        ELSE ST_AsSVG(ST_Simplify(drawn, 0.4, true), 0, 1) END
    FROM (
        SELECT ST_TransScale(geometry, -(%(longitude)s), -(%(latitude)s), %(x_scale)s, %(y_scale)s)
        FROM parcels_parcel
        WHERE {{active}}
          AND geometry && ST_MakeEnvelope(%(west)s, %(south)s, %(east)s, %(north)s, 4326)
        ORDER BY geometry <-> ST_Point(%(x)s, %(y)s, 4326) LIMIT {MAX_SHAPES}
    ) nearest (drawn)
"""


def locator_map(
    places: list[tuple[float | None, float | None]], among: Parcel | None = None
) -> Summary | None:
    """Lays out the parcel's place and then its comparables'. `among` adds the parcels around it."""
    located = {n: (x, y) for n, (x, y) in enumerate(places) if x is not None and y is not None}
    if 0 not in located:
        return None
    frame = Frame.around(list(located.values()))
    marks = dict(zip(located, frame.marks(list(located.values())), strict=True))
    length, label = frame.scale_bar()
    shapes = _shapes(frame, among) if among else []
    return {
        "view_box": f"{-WIDTH // 2} {-HEIGHT // 2} {WIDTH} {HEIGHT}",
        "own": marks.pop(0),
        "marks": marks,
        "outlines": "".join(path for is_point, path in shapes if not is_point),
        "points": "".join(path for is_point, path in shapes if is_point),
        "scale": {"x": 12 - WIDTH // 2, "y": HEIGHT // 2 - 10, "length": length, "label": label},
    }


def _shapes(frame: Frame, parcel: Parcel) -> list[tuple[bool, str]]:
    box = dict(zip(("west", "south", "east", "north"), frame.bounds(), strict=True))
    own = {"x": parcel.longitude, "y": parcel.latitude}
    query = _SHAPES.format(active=condition_of(parcel.jurisdiction.parcels.active()))
    with connection.cursor() as cursor:
        cursor.execute(query, asdict(frame) | box | own)
        return cursor.fetchall()
