"""Facts that the parcel map alone gives: a lot's shape and frontage, and what lies around it."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import shapely
from scipy.spatial import KDTree

from parcels.core.geometry import ground_metres
from valuation.core.buildings import is_bare

NEIGHBOURS = 12
# Parcels this close share one spot, as a block's units do, and are not each other's neighbours.
SAME_SPOT_METRES = 1
MAX_METRES = 3_000
# A building this many times the usual size is no house, and such a bare lot is open land.
LARGE_BUILDING, LARGE_LOT = 4, 10
_COMMERCE = re.compile("commerc|retail|office|store|shop|industr|manufact|warehouse", re.I)
# Points outside the boundary test whether a parcel lies there: close by, and beyond a street.
PROBES, NEAR_METRES, FAR_METRES = 24, 4, 45
# On a corner, frontage faces two ways, and the mean of its directions is shorter than this.
CORNER = 0.85

# Each fact with its label and its unit.
SURROUNDINGS = {
    "map:neighbours_area": ("neighbours’ living area", ""),
    "map:neighbours_lot": ("neighbours’ lot area", ""),
    "map:neighbours_other": ("neighbours of another class", "%"),
    "map:neighbours_bare": ("neighbours with no building", "%"),
    "map:to_commerce": ("distance to commerce", "m"),
    "map:to_open_land": ("distance to parks and open land", "m"),
}
OUTLINE = {
    "map:compactness": ("compactness of the lot", "%"),
    "map:frontage": ("frontage on the map", "m"),
    "map:corner": ("corner lot", ""),
    "map:wide_gap": ("boundary on water or a highway", "m"),
}
MAP_FACTS = SURROUNDINGS | OUTLINE


@dataclass
class ParcelMap:
    """`parcels` are all of a jurisdiction's, with their place, class, sizes and year built."""

    parcels: pd.DataFrame

    def surroundings(self, longitude: np.ndarray, latitude: np.ndarray) -> pd.DataFrame:
        """A function of the place alone, and missing where there is none."""
        known, spots = ~np.isnan(longitude), self._spots
        facts = pd.DataFrame(np.nan, range(len(longitude)), list(SURROUNDINGS))
        if len(spots) <= NEIGHBOURS or not known.any():
            return facts
        places = self.metres(longitude[known], latitude[known])
        metres, near = self._trees["all"].query(places, NEIGHBOURS + 1)
        near = np.where(metres[:, :1] < SAME_SPOT_METRES, near[:, 1:], near[:, :-1])

        def mean(name: str) -> np.ndarray:
            return pd.DataFrame(spots[name].to_numpy("float64")[near]).mean(axis=1).to_numpy()

        found = [np.exp(mean("area")), np.exp(mean("lot")), 100 * mean("other"), 100 * mean("bare")]
        found += [
            self._trees[n].query(places)[0].clip(max=MAX_METRES) for n in ("commerce", "open")
        ]
        facts[known] = np.column_stack(found).round()
        return facts

    def metres(self, longitude: np.ndarray, latitude: np.ndarray) -> np.ndarray:
        return ground_metres(longitude, latitude, self._latitude)

    @cached_property
    def _latitude(self) -> float:
        return round(self.parcels["latitude"].median(), 1)

    @cached_property
    def _spots(self) -> pd.DataFrame:
        parcels = self.parcels.dropna(subset="longitude")
        area, lot = (parcels[n].where(parcels[n] > 0) for n in ("living_area", "lot_area"))
        bare, classes = is_bare(parcels), parcels["property_class"].fillna("")
        commercial = [name for name in classes.unique() if _COMMERCE.search(name)]
        traits = {
            "area": np.log(area),
            "lot": np.log(lot),
            "other": ~bare & (classes != classes[~bare].mode().min()),
            "bare": bare,
            "commerce": ~bare
            & (classes.isin(commercial) | (area > LARGE_BUILDING * area.median())),
            "open": bare & (lot > LARGE_LOT * lot.median()),
        }
        spots = pd.DataFrame(traits).groupby([parcels["longitude"], parcels["latitude"]])
        return spots.mean().reset_index()

    @cached_property
    def _trees(self) -> dict[str, KDTree]:
        spots = self._spots
        places = self.metres(spots["longitude"].to_numpy(), spots["latitude"].to_numpy())
        kinds = {name: KDTree(places[spots[name] > 0]) for name in ("commerce", "open")}
        return {"all": KDTree(places), **kinds}


def outline_facts(own: np.ndarray, around: np.ndarray) -> pd.DataFrame:
    """Of each outline in `own`, among all those `around` it. Both are in metres.

    What no parcel covers is a street, or if it is wide, water or a highway.
    """
    facts = pd.DataFrame(np.nan, range(len(own)), list(OUTLINE))
    known = shapely.area(own) > 0
    if not known.any():
        return facts
    hulls = shapely.orient_polygons(shapely.convex_hull(own[known]))
    rings, shares = shapely.get_exterior_ring(hulls), (np.arange(PROBES) + 0.5) / PROBES
    points, ahead = (
        shapely.get_coordinates(
            shapely.line_interpolate_point(rings[:, None], shares + step, normalized=True).ravel()
        ).reshape(-1, PROBES, 2)
        for step in (0, 0.002)
    )
    along = (ahead - points) / np.linalg.norm(ahead - points, axis=2, keepdims=True)
    outwards = along[..., ::-1] * [1, -1]

    def is_gap(metres: float) -> np.ndarray:
        probes = shapely.points((points + metres * outwards).reshape(-1, 2))
        covered = shapely.STRtree(probes).query(around, "intersects")[1]
        return (np.bincount(covered, minlength=len(probes)) == 0).reshape(-1, PROBES)

    fronts, step = is_gap(NEAR_METRES), shapely.length(rings) / PROBES
    wide = fronts & is_gap(FAR_METRES / 2) & is_gap(FAR_METRES)
    facing = np.linalg.norm((outwards * fronts[..., None]).sum(axis=1), axis=1)
    found = [
        400 * np.pi * shapely.area(own[known]) / shapely.length(own[known]) ** 2,
        fronts.sum(axis=1) * step,
        facing < CORNER * fronts.sum(axis=1),
        wide.sum(axis=1) * step,
    ]
    facts[known] = np.column_stack(found).round()
    return facts
