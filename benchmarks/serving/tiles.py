"""Tiles at every zoom, beside plain ST_AsMVT. They lie under random parcels, so often in crowds."""

import time

import numpy as np
from django.db import connection

from benchmarks.serving.county import current, sample, tile_of, tile_path
from benchmarks.serving.report import Row, judged, median, p95, show
from benchmarks.serving.server import Server, as_token, serving
from valuation.services.map.tiles import DEEPEST_ZOOM

TILES, PLAIN_TILES = 40, 3
MAX_MILLISECONDS, MAX_KILOBYTES, MIN_GAIN = 100, 500, 20
GAIN_ZOOMS, PLAIN_ZOOMS = (10, 11), (10, 11, 12, 14, 16)
_PLAIN = """
    SELECT ST_AsMVT(layer, 'parcels', 4096, 'shape') FROM (
        SELECT account, condition, price, discount, ST_AsMVTGeom(
            ST_Transform(geometry, 3857), ST_TileEnvelope(%(z)s, %(x)s, %(y)s)) AS shape
        FROM parcels_parcel JOIN valuation_estimate ON parcel_id = id AND run_id = %(run)s
        WHERE geometry && ST_Transform(ST_TileEnvelope(%(z)s, %(x)s, %(y)s), 4326)) layer"""


def measure() -> None:
    token = as_token()
    with serving() as server:
        rows = [_at_zoom(server, token, zoom) for zoom in range(DEEPEST_ZOOM + 1)]
    show("Map tiles, which the server never caches", rows)


def _at_zoom(server: Server, token: dict[str, str], zoom: int) -> Row:
    places = [tile_of(parcel, zoom) for parcel in sample(TILES, 100 + zoom)]
    answers = [server.get(tile_path(place), token) for place in places]
    largest = max(len(each.content) for each in answers) / 1000
    row = {
        "Zoom": zoom,
        "Shows": "cells" if zoom < current().detail_zoom else "parcels",
        "Median ms": median(answers),
        "95% ms": p95(answers),
        "Largest KB": largest,
    }
    target = f"{MAX_MILLISECONDS} ms, {MAX_KILOBYTES} KB"
    is_met = p95(answers) <= MAX_MILLISECONDS and largest <= MAX_KILOBYTES
    if zoom in PLAIN_ZOOMS:
        milliseconds, size = np.median([_plain(place) for place in places[:PLAIN_TILES]], axis=0)
        gain = milliseconds / median(answers[:PLAIN_TILES])
        row |= {"Plain ms": milliseconds, "Plain KB": size / 1000, "Times as fast": gain}
        if zoom in GAIN_ZOOMS:
            target, is_met = f"{target}, {MIN_GAIN} times", is_met and gain >= MIN_GAIN
    return row | judged(target, is_met)


def _plain(place: tuple[int, int, int]) -> tuple[float, int]:
    """Milliseconds and bytes, straight from the database."""
    given, started = dict(zip("zxy", place, strict=True), run=current().pk), time.perf_counter()
    with connection.cursor() as cursor:
        cursor.execute(_PLAIN, given)
        size = len(cursor.fetchone()[0])
    return 1000 * (time.perf_counter() - started), size
