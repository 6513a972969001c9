"""Outlines and points in any coordinate system, turned into valid WGS 84 or refused.

Shapes travel as WKB and are parsed in parts: as objects, a county's would take gigabytes.
"""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any, NoReturn

import numpy as np
import pandas as pd
import shapely
from pyproj import CRS, Transformer
from pyproj.exceptions import ProjError

from parcels.core import limits
from parcels.core.curves import CURVED, straighten
from parcels.core.remarks import Remarks
from parcels.core.repair import POLYGONAL, repair_shapes
from parcelsight.errors import InputError
from parcelsight.parallel import side_by_side

WGS84 = 4326
METRES_PER_DEGREE = 111_320
# No town keeps a roll beyond these latitudes; a point there has its coordinates swapped.
SOUTHMOST, NORTHMOST = -56, 79
STRAY_DEGREES = 3
SHAPES_PER_PART = 10_000
# Two coordinates in one cell, perhaps after an address.
COORDINATE_PAIR = r"(-?\d{1,3}\.\d{2,})°?\s*[,; ]\s*(-?\d{1,3}\.\d{2,})°?\s*[)\]]?$"
MIN_POINTS_TO_TELL = 10
_UNREADABLE = "The geometry cannot be read."
_PLACE = ["geometry", "longitude", "latitude"]


def parse_shapes(text: pd.Series, remarks: Remarks) -> tuple[pd.Series, str | None]:
    """Shapes from WKT or hex WKB, and the coordinate system if they name one."""
    srids = set(text.str.extract(r"(?i)^SRID=([0-9]{1,9});", expand=False).dropna().astype(int))
    bare = text.str.replace(r"(?i)^(SRID=\d+;|\\x|0x)", "", regex=True)
    binary = bare.str.match("0[01]")
    hex_vertices = bare[binary].str.len().sum() // (2 * limits.VERTEX_BYTES)
    limits.VERTICES.check(bare.str.count(",").sum() + hex_vertices, "The table")
    with np.errstate(all="ignore"):
        shapes = _parsed(shapely.from_wkt, _objects(bare.where(~binary)))
        shapes[binary] = _parsed(shapely.from_wkb, _objects(bare[binary]))
        if (curved := bare.str.match(CURVED) & shapely.is_missing(shapes)).any():
            shapes[curved] = _parsed(shapely.from_wkb, straighten(bare[curved]))
    remarks.warn(text[text.notna() & shapely.is_missing(shapes)], _UNREADABLE)
    srids = (srids | set(shapely.get_srid(shapes).tolist())) - {0, -1}
    if len(srids) > 1:
        raise InputError("The geometry mixes coordinate systems. Export it in one.")
    crs = f"EPSG:{srids.pop()}" if srids else None
    return pd.Series(shapely.to_wkb(shapes), text.index, dtype=object), crs


def points(x: pd.Series, y: pd.Series) -> pd.Series:
    """Zero is how many systems write "unknown"."""
    known = (x * y).abs() > 0
    shapes = np.where(known, shapely.points(x, y), None)
    return pd.Series(shapely.to_wkb(shapes), x.index, dtype=object)


def parse_pairs(text: pd.Series, is_longitude_first: bool, remarks: Remarks) -> pd.Series:
    """Points from cells such as `(44.48, -73.19)`. Where either could be the latitude, it is the
    first, unless `is_longitude_first`.
    """
    pairs = text.str.extract(f"(?<![\\d.-]){COORDINATE_PAIR}").astype("float64")
    remarks.warn(text[text.notna() & pairs[0].isna()], _UNREADABLE)
    may_be_latitude = [SOUTHMOST < middle < NORTHMOST for middle in pairs.median()]
    y = int(is_longitude_first if all(may_be_latitude) else may_be_latitude[1])
    return points(pairs[1 - y], pairs[y])


def are_whole_degrees(x: pd.Series, y: pd.Series) -> bool:
    """A whole degree is some 100 km, so such coordinates place no parcel."""
    given = pd.concat([x, y], axis="columns")[(x * y).abs() > 0]
    is_whole = (given % 1 == 0) & (given.abs() <= 180)
    return len(given) >= MIN_POINTS_TO_TELL and bool(is_whole.all(axis=None))


def place(shapes: pd.Series, crs: str | None, remarks: Remarks) -> pd.DataFrame:
    """`geometry` in WGS 84, with a `longitude` and `latitude` inside it."""
    source = _coordinate_system(crs if shapes.notna().any() else None)
    transformer = None if source.to_epsg() == WGS84 else _transformer(source)
    starts = range(0, max(len(shapes), 1), SHAPES_PER_PART)
    parts = (shapes.iloc[start : start + SHAPES_PER_PART] for start in starts)
    placed = pd.concat(side_by_side(partial(_placed, transformer), parts))
    remarks.reject(placed["refusal"].dropna())
    remarks.warn(pd.Series("", placed.index[placed["is_unread"]]), _UNREADABLE)
    remarks.warn(placed["fault"].dropna(), "The outline was invalid and has been repaired.")
    if placed["x"].count():
        _check_units(source, placed["x"].median(), placed["y"].median())
        strays = _strays(placed["longitude"].to_numpy(), placed["latitude"].to_numpy(), source)
        strays &= placed["geometry"].notna().to_numpy()
        given = shapely.points(placed.loc[strays, ["x", "y"]])
        remarks.warn(
            pd.Series(shapely.to_wkt(given, 6), shapes.index[strays]),
            "The location is far from all others and was left out. Are x and y swapped?",
        )
        placed.loc[strays, _PLACE] = None, np.nan, np.nan
    return placed[_PLACE]


def merge_shapes(placed: pd.DataFrame, keys: pd.Series) -> pd.DataFrame:
    """One shape for each key: the union of its outlines, else its last point."""
    present = placed[placed["geometry"].notna()].set_index(keys[placed["geometry"].notna()])
    merged = present[~present.index.duplicated(keep="last")].copy()
    pieces = present.loc[present.index.duplicated(keep=False), "geometry"]
    if len(pieces := pieces[is_outline(pieces)]):
        unions = pieces.groupby(level=0).agg(lambda own: shapely.union_all(shapely.from_wkb(own)))
        x, y = _centres(unions.to_numpy())
        wholes = {"geometry": shapely.to_wkb(unions), "longitude": x, "latitude": y}
        merged.loc[unions.index, _PLACE] = pd.DataFrame(wholes, unions.index)
    return merged


def is_outline(placed: pd.Series) -> np.ndarray:
    """The second byte of little-endian WKB is the kind of shape."""
    return np.isin([shape[1] if isinstance(shape, bytes) else 0 for shape in placed], POLYGONAL)


def ground_metres(longitude: np.ndarray, latitude: np.ndarray, at_latitude: float) -> np.ndarray:
    """Flat coordinates, good for distances within a county."""
    east = longitude * np.cos(np.radians(at_latitude))
    return np.column_stack([east, latitude]) * METRES_PER_DEGREE


def describe_place(longitude: float, latitude: float) -> str:
    north_south, east_west = "NS"[int(latitude < 0)], "EW"[int(longitude < 0)]
    return f"{abs(latitude):.2f}°{north_south} {abs(longitude):.2f}°{east_west}"


def _placed(transformer: Transformer | None, given: pd.Series) -> pd.DataFrame:
    """With what is wrong with each shape, and its centre as given, in `x` and `y`."""
    with np.errstate(all="ignore"):
        shapes = _parsed(shapely.from_wkb, _objects(given))
        is_unread = given.notna() & shapely.is_missing(shapes)
        shapes, faults, refusals = repair_shapes(shapes)
    x, y = longitude, latitude = _centres(shapes)
    if transformer:
        shapes = shapely.transform(shapes, transformer.transform, interleaved=False)
        longitude, latitude = transformer.transform(x, y)
    stored = pd.Series(shapely.to_wkb(shapes, byte_order=1), given.index, dtype=object)
    return pd.DataFrame({"longitude": longitude, "latitude": latitude}, given.index).assign(
        geometry=stored,
        x=x,
        y=y,
        is_unread=is_unread,
        fault=pd.array(faults, "str"),
        refusal=pd.array(refusals, "str"),
    )


def _objects(column: pd.Series) -> np.ndarray:
    return column.to_numpy(dtype=object, na_value=None, copy=True)


def _parsed(parse: Callable[..., Any], given: np.ndarray) -> np.ndarray:
    """None for what cannot be read. One curve would otherwise fail them all."""
    try:
        return parse(given, on_invalid="fix")
    except NotImplementedError:
        if len(given) == 1:
            return np.array([None])
        return np.concatenate([_parsed(parse, half) for half in np.array_split(given, 2)])


def _centres(shapes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    inside = shapely.point_on_surface(shapes)
    return shapely.get_x(inside), shapely.get_y(inside)


def _coordinate_system(crs: str | None) -> CRS:
    try:
        return CRS.from_user_input(crs or WGS84)
    except ProjError as error:
        # ESRI's codes, such as 102718, often stand where EPSG's would.
        if code := re.fullmatch(r"(?i)(?:EPSG:)?(\d{5,6})", crs or ""):
            with suppress(ProjError):
                return CRS.from_user_input(f"ESRI:{code[1]}")
        raise InputError(
            f"{crs!r} is not a coordinate system. Write it as --crs EPSG:2263."
        ) from error


def _check_units(source: CRS, x: float, y: float) -> None:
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
