"""Matches photos to parcels by where they were taken."""

from dataclasses import asdict

import numpy as np
import pandas as pd
import shapely

from imagery.core.albums import Album
from imagery.core.exif import CameraPose
from imagery.core.geotag_matching import (
    POINT_METRES,
    REACH_METRES,
    GeotagMatch,
    degrees_to_metres,
    match_geotag,
)
from imagery.core.matching import NO_ID
from imagery.core.pictures import pose_of
from parcels.models import Jurisdiction
from parcelsight.database.frames import read_sql
from parcelsight.database.prepared import condition_of
from parcelsight.errors import InputError
from parcelsight.progress import track

CAMERAS_PER_QUERY = 500
FAR_METRES = 300
_NO_POSITION = f"{NO_ID.removesuffix('.')}, and the photo has no GPS position."
_NEARBY = """
    SELECT camera.place, account, ST_AsBinary(geometry) AS shape
    FROM unnest(%s::float8[], %s::float8[], %s::float8[], %s::float8[])
         WITH ORDINALITY AS camera (x, y, across, along, place)
    JOIN parcels_parcel ON geometry && ST_Expand(ST_Point(x, y, 4326), across, along)
    WHERE {active} ORDER BY account
"""
_FAR = """
    SELECT camera.place FROM unnest(%s::bigint[], %s::float8[], %s::float8[])
         WITH ORDINALITY AS camera (parcel, x, y, place)
    JOIN parcels_parcel ON id = camera.parcel
    WHERE NOT ST_DWithin(geometry::geography, ST_Point(x, y, 4326)::geography, %s)
"""


def match_by_place(
    jurisdiction: Jurisdiction, album: Album, matches: pd.DataFrame, keys: pd.Series
) -> pd.DataFrame:
    """Decides the files whose names give no id, and those far from their folder's parcel."""
    matches = matches.assign(candidates=matches.get("candidates"))
    unnamed = matches.loc[matches["matched_by"] == "folder", "file"]
    cameras = {}
    for row, name in track(unnamed.items(), "Reading positions", len(unnamed)):
        try:
            if camera := pose_of(album.read(name)):
                cameras[row] = camera
        except InputError as error:
            matches.loc[row, "problem"] = str(error)
    matches.loc[matches["problem"] == NO_ID, "problem"] = _NO_POSITION
    if not cameras:
        return matches

    located = pd.DataFrame(map(asdict, cameras.values()), list(cameras))
    located["parcel_id"] = matches["id"].map(keys)
    rows = located.index[located["parcel_id"].isna() | are_far(located)]
    geotag_matches = _geotag_matches(jurisdiction, [cameras[row] for row in rows])
    found = pd.DataFrame(map(asdict, geotag_matches), rows, ["id", "problem", "candidates"], object)
    # A folder may be named for a year that is also an id. It yields only to a position in town.
    found = found[found["id"].notna() | found["candidates"].notna() | matches["id"][rows].isna()]
    matches.loc[found.index, [*found.columns, "matched_by"]] = found.assign(matched_by="gps")
    return matches


def are_far(photos: pd.DataFrame) -> pd.Series:
    """Whether each was taken a long way from its parcel."""
    known = photos[["parcel_id", "longitude", "latitude"]].dropna().astype({"parcel_id": "int64"})
    far = read_sql(_FAR, [*(known[name].tolist() for name in known), FAR_METRES])["place"]
    return photos.index.to_series().isin(known.index[far.to_numpy("int64") - 1])


def _geotag_matches(jurisdiction: Jurisdiction, cameras: list[CameraPose]) -> list[GeotagMatch]:
    found, query = [], _NEARBY.format(active=condition_of(jurisdiction.parcels.active()))
    for start in track(
        starts := range(0, len(cameras), CAMERAS_PER_QUERY), "Matching positions", len(starts)
    ):
        batch = cameras[start : start + CAMERAS_PER_QUERY]
        x, y = np.transpose([(camera.longitude, camera.latitude) for camera in batch])
        across, along = (REACH_METRES + POINT_METRES) / np.array(
            np.broadcast_arrays(*degrees_to_metres(y))
        )
        nearby = read_sql(query, [each.tolist() for each in (x, y, across, along)])
        shapes = pd.Series(shapely.from_wkb(nearby["shape"].to_numpy()), nearby["account"], object)
        places = nearby["place"].to_numpy("int64")
        found += [match_geotag(camera, shapes[places == n]) for n, camera in enumerate(batch, 1)]
    return found
