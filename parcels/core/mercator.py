"""The web's map grid. A place on it is a share of the world, from the north-west corner."""

import math

import numpy as np
from numpy.typing import ArrayLike

EQUATOR_METRES = 2 * math.pi * 6_378_137
TILE_PIXELS = 256
FINEST_ZOOM = 22


def to_world(longitude: ArrayLike, latitude: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    north = np.arcsinh(np.tan(np.radians(np.clip(np.asarray(latitude), -85, 85))))
    return np.asarray(longitude) / 360 + 0.5, 0.5 - north / (2 * np.pi)


def to_degrees(x: ArrayLike, y: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    north = (0.5 - np.asarray(y)) * 2 * np.pi
    return (np.asarray(x) - 0.5) * 360, np.degrees(np.arctan(np.sinh(north)))


def ground_per_pixel(latitude: float, zoom: int) -> float:
    return EQUATOR_METRES * math.cos(math.radians(latitude)) / TILE_PIXELS / 2**zoom


def zoom_for(metres_per_pixel: float, latitude: float) -> int:
    """The first zoom that is as fine, or within a few percent of it."""
    zoom = math.ceil(math.log2(ground_per_pixel(latitude, 0) / metres_per_pixel) - 0.1)
    return min(max(zoom, 0), FINEST_ZOOM)


def neighbourly_order(longitude: ArrayLike, latitude: ArrayLike) -> np.ndarray:
    """Positions along a curve that finishes each tile, at any zoom, before it starts the next."""
    x, y = ((share * 2**FINEST_ZOOM).astype("int64") for share in to_world(longitude, latitude))
    curve = np.zeros_like(x)
    for bit in range(FINEST_ZOOM):
        curve |= (x >> bit & 1) << 2 * bit | (y >> bit & 1) << 2 * bit + 1
    return np.argsort(curve, kind="stable")
