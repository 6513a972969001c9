"""Outlines and points in any coordinate system, turned into valid WGS 84 or refused."""

from collections.abc import Callable
from functools import partial
from typing import NoReturn

import numpy as np
import pandas as pd
import shapely
from pyproj import CRS, Transformer
from pyproj.exceptions import ProjError

from parcels.core.remarks import Remarks
from parcelsight.errors import InputError
from parcelsight.parallel import side_by_side

WGS84 = 4326
METRES_PER_DEGREE = 111_320
# No town keeps a roll beyond these latitudes; a point there has its coordinates swapped.
SOUTHMOST, NORTHMOST = -56, 79
STRAY_DEGREES = 3
SHAPES_PER_PART = 10_000
_POLYGONAL = [shapely.GeometryType.POLYGON, shapely.GeometryType.MULTIPOLYGON]


def parse_shapes(text: pd.Series, remarks: Remarks) -> tuple[pd.Series, str | None]:
    """Shapes from WKT or hex WKB, and the coordinate system if they name one."""
    srids = set(text.str.extract(r"(?i)^SRID=(\d+);", expand=False).dropna().astype(int))
    bare = text.str.replace(r"(?i)^(SRID=\d+;|\\x|0x)", "", regex=True)
    binary = bare.str.match("0[01]")
    with np.errstate(all="ignore"):
        shapes = shapely.from_wkt(_objects(bare.where(~binary)), on_invalid="fix")
        shapes[binary] = shapely.from_wkb(_objects(bare[binary]), on_invalid="fix")
    remarks.warn(text[text.notna() & shapely.is_missing(shapes)], "The geometry cannot be read.")
    srids = (srids | set(shapely.get_srid(shapes).tolist())) - {0, -1}
    if len(srids) > 1:
        raise InputError("The geometry mixes coordinate systems. Export it in one.")
    return pd.Series(shapes, text.index, dtype=object), f"EPSG:{srids.pop()}" if srids else None


def points(x: pd.Series, y: pd.Series) -> pd.Series:
    """Zero is how many systems write "unknown"."""
    known = (x * y).abs() > 0
    return pd.Series(np.where(known, shapely.points(x, y), None), x.index, dtype=object)


def place(shapes: pd.Series, crs: str | None, remarks: Remarks) -> pd.DataFrame:
    """`geometry` in WGS 84, with a `longitude` and `latitude` inside it."""
    placed = _repaired(shapes, remarks)
    x, y = _centres(placed)
    if np.isfinite(x).any():
        source = _coordinate_system(crs, np.nanmedian(x), np.nanmedian(y))
        if source.to_epsg() != WGS84:
            transformer = _transformer(source)
            placed = _in_parts(
                partial(shapely.transform, transformation=transformer.transform, interleaved=False),
                placed,
            )
            x, y = transformer.transform(x, y)
        strays = _strays(x, y, source) & ~shapely.is_missing(placed)
        remarks.warn(
            pd.Series(
                shapely.to_wkt(shapely.centroid(shapes[strays].to_numpy()), 6), shapes.index[strays]
            ),
            "The location is far from all others and was left out. Are x and y swapped?",
        )
        placed[strays], x[strays], y[strays] = None, np.nan, np.nan
    return pd.DataFrame({"geometry": placed, "longitude": x, "latitude": y}, shapes.index)


def merge_shapes(placed: pd.DataFrame, keys: pd.Series) -> pd.DataFrame:
    """One shape for each key: the union of its outlines, else its last point."""
    present = placed[placed["geometry"].notna()].set_index(keys[placed["geometry"].notna()])
    merged = present[~present.index.duplicated(keep="last")].copy()
    outlines = present.loc[is_outline(present["geometry"].to_numpy()), "geometry"]
    pieces = outlines[outlines.index.isin(present.index[present.index.duplicated()])]
    for key, parts in pieces.groupby(level=0):
        merged.at[key, "geometry"] = shapely.union_all(parts.to_numpy())
    joined = pieces.index.unique()
    x, y = _centres(merged.loc[joined, "geometry"].to_numpy())
    merged.loc[joined, "longitude"], merged.loc[joined, "latitude"] = x, y
    return merged


def is_outline(shapes: np.ndarray) -> np.ndarray:
    return np.isin(shapely.get_type_id(shapes), _POLYGONAL)


def to_wkb(shapes: pd.Series) -> pd.Series:
    return pd.Series(_in_parts(shapely.to_wkb, _objects(shapes)), shapes.index, dtype=object)


def ground_metres(longitude: np.ndarray, latitude: np.ndarray, at_latitude: float) -> np.ndarray:
    """Flat coordinates, good for distances within a county."""
    east = longitude * np.cos(np.radians(at_latitude))
    return np.column_stack([east, latitude]) * METRES_PER_DEGREE


def describe_place(longitude: float, latitude: float) -> str:
    north_south, east_west = "NS"[int(latitude < 0)], "EW"[int(longitude < 0)]
    return f"{abs(latitude):.2f}°{north_south} {abs(longitude):.2f}°{east_west}"


def _in_parts(work: Callable[[np.ndarray], np.ndarray], shapes: np.ndarray) -> np.ndarray:
    parts = np.array_split(shapes, len(shapes) // SHAPES_PER_PART + 1)
    return np.concatenate(list(side_by_side(work, parts)))


def _objects(column: pd.Series) -> np.ndarray:
    return column.to_numpy(dtype=object, na_value=None, copy=True)


def _repaired(shapes: pd.Series, remarks: Remarks) -> np.ndarray:
    mended = _objects(shapes)
    mended[~np.isfinite(shapely.bounds(mended)).all(axis=1)] = None
    raised = shapely.has_z(mended) | shapely.has_m(mended)
    mended[raised] = shapely.force_2d(mended[raised])
    broken = ~_in_parts(shapely.is_valid, mended) & ~shapely.is_missing(mended)
    faults = pd.Series(shapely.is_valid_reason(mended[broken]), shapes.index[broken])
    remarks.warn(faults, "The outline was invalid and has been repaired.")
    mended[broken] = shapely.make_valid(mended[broken])
    for position in np.flatnonzero(~is_outline(mended) & (shapely.get_type_id(mended) > 0)):
        parts = shapely.get_parts(mended[position])
        areas = parts[is_outline(parts)]
        mended[position] = shapely.union_all(areas) if len(areas) else mended[position].centroid
    return mended


def _centres(shapes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    inside = _in_parts(shapely.point_on_surface, shapes)
    return shapely.get_x(inside), shapely.get_y(inside)


def _coordinate_system(crs: str | None, x: float, y: float) -> CRS:
    try:
        source = CRS.from_user_input(crs or WGS84)
    except ProjError as error:
        raise InputError(
            f"{crs!r} is not a coordinate system. Write it as --crs EPSG:2263."
        ) from error
    if source.is_geographic and (abs(x) > 360 or abs(y) > 180):
        raise InputError(
            f"Coordinates such as {x:,.0f} and {y:,.0f} are metres or feet, not degrees. "
            "Add --crs with their coordinate system, as in --crs EPSG:2263."
        )
    if source.is_projected and abs(x) <= 180 and abs(y) <= 180:
        raise InputError(
            f"Coordinates such as {x:.3f} and {y:.3f} are degrees, which {source.name} does not "
            "use. Add --crs EPSG:4326."
        )
    if source.is_geographic and not SOUTHMOST < y < NORTHMOST:
        _swapped(f"A latitude of {y:.2f} is not one where people live")
    return source


def _transformer(source: CRS) -> Transformer:
    try:
        return Transformer.from_crs(source, WGS84, always_xy=True)
    except ProjError as error:
        raise InputError(f"{source.name} has no known place on Earth. Add --crs.") from error


def _strays(x: np.ndarray, y: np.ndarray, source: CRS) -> np.ndarray:
    middle_x, middle_y = np.nanmedian(x), np.nanmedian(y)
    if not _is_in_use(source, middle_x, middle_y):
        _swapped(f"The coordinates fall outside the area of {source.name}")
    distance = np.hypot(x - middle_x, y - middle_y)
    reach = max(STRAY_DEGREES, 10 * np.nanmedian(distance))
    return ~(distance <= reach) | (np.abs(y) > NORTHMOST) | (np.abs(x) > 180)


def _is_in_use(source: CRS, longitude: float, latitude: float) -> bool:
    """Offices stretch a system a little beyond its stated area, a large one more than a small."""
    area = source.area_of_use
    if not np.isfinite(longitude + latitude):
        return False
    if area is None or area.west > area.east:
        return True
    margin = np.clip((area.north - area.south) / 6, 1, 2 * STRAY_DEGREES)
    return bool(shapely.box(*area.bounds).dwithin(shapely.Point(longitude, latitude), margin))


def _swapped(finding: str) -> NoReturn:
    raise InputError(
        f"{finding}. Longitude and latitude may be swapped: name them with --column x=NAME "
        "--column y=NAME, or add --crs with the right coordinate system."
    )
