"""The small map of a parcel and its comparables, as parts of an SVG drawing."""

from dataclasses import asdict

from django.db import connection

from parcels.models import Parcel
from parcelsight.summary import Summary
from valuation.core.sketch import HEIGHT, WIDTH, Frame

MOST_SHAPES = 3000
_SHAPES = f"""
    SELECT DISTINCT ST_Dimension(drawn) = 0, CASE WHEN ST_Dimension(drawn) = 0
        THEN format('M%%s %%sh0', round(ST_XMin(drawn)), -round(ST_YMin(drawn)))
        ELSE ST_AsSVG(ST_Simplify(drawn, 0.4, true), 0, 1) END
    FROM (
        SELECT ST_TransScale(geometry, -(%(longitude)s), -(%(latitude)s), %(x_scale)s, %(y_scale)s)
        FROM parcels_parcel
        WHERE jurisdiction_id = %(jurisdiction)s AND retirement = ''
          AND geometry && ST_MakeEnvelope(%(west)s, %(south)s, %(east)s, %(north)s, 4326)
        ORDER BY geometry <-> ST_Point(%(x)s, %(y)s, 4326) LIMIT {MOST_SHAPES}
    ) nearest (drawn)
"""


def sketch(own: Summary, comparables: list[Summary], among: Parcel | None = None) -> Summary | None:
    """Each has a `longitude` and a `latitude`. `among` adds today's parcels around that one."""
    if own["longitude"] is None:
        return None
    located = {
        number: (each["longitude"], each["latitude"])
        for number, each in enumerate([own, *comparables])
        if each["longitude"] is not None
    }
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
    own = {"jurisdiction": parcel.jurisdiction_id, "x": parcel.longitude, "y": parcel.latitude}
    with connection.cursor() as cursor:
        cursor.execute(_SHAPES, asdict(frame) | box | own)
        return cursor.fetchall()
