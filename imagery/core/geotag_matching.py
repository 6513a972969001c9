"""Which parcel a camera was pointed at, from where it stood and the way it faced.

Neither is exact, so the question is asked for a spread of positions and directions, and a parcel
is named only when nearly all of them agree.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import shapely
from scipy.stats import norm, qmc

from imagery.core.exif import CameraPose
from parcels.core.geometry import METRES_PER_DEGREE
from parcels.core.text import listing

REACH_METRES = 60
# Without a direction, a camera outside every outline may show any parcel this near.
STREET_METRES = 30
# A parcel that is only a point stands for this much ground around it.
POINT_METRES = 10
# A camera this far inside a parcel is not on its pavement.
WELL_INSIDE_METRES = 5
MIN_ERROR_METRES, MAX_ERROR_METRES = 3, 100
COMPASS_DEGREES, MAGNETIC_COMPASS_DEGREES = 10, 15
AGREEMENT, AGREEMENT_WITHOUT_DIRECTION = 0.85, 0.9
WORTH_NAMING = 0.03

# East, north and turn, in standard deviations. The first try is what the camera reported.
_TRIES = np.vstack([np.zeros(3), norm.ppf(qmc.Halton(3, scramble=False).random(64)[1:])])
# The first steps along a line of sight are left out, as the pavement may lie in an outline.
_STEPS = np.arange(6, REACH_METRES, 3)
_STEP_WEIGHTS = np.exp(-_STEPS / 20)


@dataclass(frozen=True)
class GeotagMatch:
    """The parcel's id, or else the problem with the likeliest ids."""

    id: str | None = None
    problem: str | None = None
    candidates: str | None = None


def match_geotag(camera: CameraPose, nearby: pd.Series) -> GeotagMatch:
    """`nearby` holds shapes in degrees, by parcel id."""
    if (camera.error or 0) > MAX_ERROR_METRES:
        return GeotagMatch(problem=f"The GPS position is uncertain by over {MAX_ERROR_METRES} m.")
    shapes = _in_metres(nearby.to_numpy(), camera)
    places = _TRIES[:, :2] * max(MIN_ERROR_METRES, (camera.error or 0) / 2)
    votes = (
        _votes_by_place(shapes, places)
        if camera.heading is None
        else _votes_by_direction(shapes, places, camera.heading, camera.is_magnetic)
    )
    if not votes[:, 0].any():
        return GeotagMatch(problem="The GPS position and direction point at no stored parcel.")
    votes /= np.maximum(votes.sum(axis=0), 1)
    shares = pd.Series(votes.sum(axis=1) / votes.sum(), nearby.index)
    # From within one parcel, a photo of its own house and one of the next look alike.
    underfoot = shapely.contains_xy(shapely.buffer(shapes, -WELL_INSIDE_METRES), 0, 0)
    likely = shares[(shares >= min(WORTH_NAMING, shares.max())) | underfoot]
    needed = AGREEMENT_WITHOUT_DIRECTION if camera.heading is None else AGREEMENT
    if shares.max() >= needed and (shares[underfoot] >= needed).all():
        return GeotagMatch(id=shares.idxmax())
    return GeotagMatch(
        problem="The GPS position fits several parcels. Name one in the file's name or a manifest.",
        candidates=listing(likely.sort_values(ascending=False, kind="stable").index),
    )


def degrees_to_metres(latitude: float | pd.Series) -> tuple[np.ndarray, float]:
    """The length of a degree eastwards and northwards."""
    return METRES_PER_DEGREE * np.cos(np.radians(latitude)), METRES_PER_DEGREE


def _in_metres(shapes: np.ndarray, camera: CameraPose) -> np.ndarray:
    origin, scale = (camera.longitude, camera.latitude), degrees_to_metres(camera.latitude)
    local = shapely.transform(shapes, lambda degrees: (degrees - origin) * scale)
    local = np.where(shapely.area(local) > 0, local, shapely.buffer(local, POINT_METRES))
    shapely.prepare(local)
    return local


def _votes_by_place(shapes: np.ndarray, places: np.ndarray) -> np.ndarray:
    """For each shape and try, whether the camera is in it, or else in the street near it."""
    distances = shapely.distance(shapes[:, None], shapely.points(places))
    inside = distances == 0
    return np.where(inside.any(axis=0), inside, distances < STREET_METRES).astype(float)


def _votes_by_direction(
    shapes: np.ndarray, places: np.ndarray, heading: float, is_magnetic: bool
) -> np.ndarray:
    """For each shape and try, whether it holds most of the foreground."""
    spread = MAGNETIC_COMPASS_DEGREES if is_magnetic else COMPASS_DEGREES
    angles = np.radians(heading + spread * _TRIES[:, 2:])
    east, north = places[:, :1] + np.sin(angles) * _STEPS, places[:, 1:] + np.cos(angles) * _STEPS
    seen = (shapely.contains_xy(shapes[:, None, None], east, north) * _STEP_WEIGHTS).sum(axis=2)
    return ((seen > 0) & (seen == seen.max(axis=0, initial=0))).astype(float)
