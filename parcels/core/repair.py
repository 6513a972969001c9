"""Makes any shape a valid, flat outline or point, unless it is past a limit."""

import numpy as np
import shapely

from parcels.core import limits

# Shapely and WKB number these two alike.
POLYGONAL = [shapely.GeometryType.POLYGON, shapely.GeometryType.MULTIPOLYGON]
EDGES_PER_QUERY = 8
# No system's coordinates are as large. Some programs write the largest float for "unknown".
FARTHEST = 1e12


def repair_shapes(shapes: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The shapes, the fault that was mended in each, and why any was refused."""
    faults, refusals = np.full((2, len(shapes)), None)

    def refuse(amounts: np.ndarray, limit: limits.Limit) -> None:
        shapes[amounts > limit.most] = None
        refusals[amounts > limit.most] = limit.refusal("The outline")

    refuse(shapely.get_num_coordinates(shapes), limits.OUTLINE_VERTICES)
    corners, owners = shapely.get_coordinates(shapes, return_index=True)
    shapes[owners[~(np.abs(corners) < FARTHEST).all(axis=1)]] = None
    shapes[shapely.is_empty(shapes)] = None
    raised = shapely.has_z(shapes) | shapely.has_m(shapes)
    shapes[raised] = shapely.force_2d(shapes[raised])
    broken, crossings = ~shapely.is_valid(shapes), np.zeros(len(shapes))
    crossings[broken] = [_crossings(shape) for shape in shapes[broken]]
    refuse(crossings, limits.OUTLINE_CROSSINGS)
    faults[broken] = shapely.is_valid_reason(shapes[broken])
    shapes[broken] = shapely.make_valid(shapes[broken])
    kinds = shapely.get_type_id(shapes)
    for position in np.flatnonzero(~np.isin(kinds, POLYGONAL) & (kinds > 0)):
        parts = shapely.get_parts(shapes[position])
        areas = parts[np.isin(shapely.get_type_id(parts), POLYGONAL)]
        shapes[position] = shapely.union_all(areas) if len(areas) else shapes[position].centroid
    return shapes, faults, refusals


def _crossings(shape: shapely.Geometry | None) -> int:
    """Counted only as far as the limit. Repairing a scribble would take hours."""
    if (
        shape is None
        or shapely.get_num_coordinates(shape) ** 2 / 2 <= limits.OUTLINE_CROSSINGS.most
    ):
        return 0
    corners, rings = shapely.get_coordinates(
        shapely.get_rings(shapely.get_parts(shape)), return_index=True
    )
    ends = np.stack([corners[:-1], corners[1:]], axis=1)[rings[:-1] == rings[1:]]
    edges, twice = shapely.linestrings(ends), 0
    index = shapely.STRtree(edges)
    for start in range(0, len(edges), EDGES_PER_QUERY):
        twice += index.query(edges[start : start + EDGES_PER_QUERY], "crosses").shape[1]
        if twice // 2 > limits.OUTLINE_CROSSINGS.most:
            break
    return twice // 2
