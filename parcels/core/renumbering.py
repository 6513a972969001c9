"""Finds the stored parcels that a roll lists under new ids."""

import numpy as np
import pandas as pd

from parcels.core.geometry import ground_metres

SAME_POINT_METRES = 3
# A geocoder may move an address this far.
SAME_PLACE_METRES = 100
# A split or a merge changes the ground by more.
SAME_AREA = 0.05
MIN_DIGITS = 4
# In order of strength. Units of one building share all but the last part of the first ones.
_EVIDENCE = (
    ["point", "address"],
    ["point", "digits"],
    ["map_keys", "digits"],
    ["address", "digits"],
    ["point"],
    ["map_keys"],
    ["address"],
    ["point", "living_area"],
    ["digits"],
)
COMPARED = [
    *("id", "address", "map_keys", "longitude", "latitude"),
    *("outline_area", "lot_area", "living_area", "year_built"),
]


def pair_renumbered(listed: pd.DataFrame, is_new: pd.Series, gone: pd.DataFrame) -> pd.Series:
    """By new id, the id of the `gone` parcel that it continues. Both frames have `COMPARED`.

    Evidence counts only where no other listed parcel shares it, and nothing speaks against it.
    """
    listed, gone = _with_keys(listed), _with_keys(gone)
    listed["point"], gone["point"] = _points(listed, gone)
    pairs = pd.DataFrame({"id": [], "id_gone": []}, dtype="str")
    for keys in _EVIDENCE:
        new, old = (
            each.dropna(subset=keys).drop_duplicates(keys, keep=False) for each in (listed, gone)
        )
        new = new[is_new[new.index] & ~new["id"].isin(pairs["id"])]
        old = old[~old["id"].isin(pairs["id_gone"])]
        if len(new) and len(old):
            both = new.merge(
                old.add_suffix("_gone"), left_on=keys, right_on=[f"{k}_gone" for k in keys]
            )
            doubted = _differ(both) | _is_unlike(both) & (keys == ["digits"])
            pairs = pd.concat([pairs, both.loc[~doubted, ["id", "id_gone"]]])
    return pairs.set_index("id")["id_gone"]


def _with_keys(parcels: pd.DataFrame) -> pd.DataFrame:
    text = parcels[["id", "address", "map_keys"]].astype("str")
    digits = text["id"].str.replace(r"\D", "", regex=True)
    address = text["address"].str.lower().str.replace(r"[\s.,#]+", " ", regex=True).str.strip()
    return parcels.assign(
        digits=digits.where(digits.str.len() >= MIN_DIGITS).str.lstrip("0"),
        # A street without a number names no one parcel.
        address=address.where(address.str.contains("[1-9]")),
        map_keys=text["map_keys"],
    )


def _points(listed: pd.DataFrame, gone: pd.DataFrame) -> tuple[pd.Series, pd.Series]:
    """Numbers the gone parcels' points, and gives each listed parcel that of the one it is on."""
    own, theirs = (each[["longitude", "latitude"]].dropna() for each in (listed, gone))
    if own.empty or theirs.empty:
        return pd.Series(np.nan, listed.index), pd.Series(np.nan, gone.index)
    from scipy.spatial import KDTree

    here, there = (
        ground_metres(
            each["longitude"].to_numpy(), each["latitude"].to_numpy(), theirs["latitude"].median()
        )
        for each in (own, theirs)
    )
    points, numbers = np.unique(there, axis=0, return_inverse=True)
    distances, nearest = KDTree(points).query(here, distance_upper_bound=SAME_POINT_METRES)
    found = pd.Series(nearest, own.index, dtype="float64").where(np.isfinite(distances))
    return found, pd.Series(numbers, theirs.index, dtype="float64")


def _differ(both: pd.DataFrame) -> pd.Series:
    """Whether the two cover other ground, as after a split or a merge."""
    shift = ground_metres(
        (both["longitude"] - both["longitude_gone"]).to_numpy("float64"),
        (both["latitude"] - both["latitude_gone"]).to_numpy("float64"),
        both["latitude"].median(),
    )
    differs = pd.Series(np.hypot(*shift.T) > SAME_PLACE_METRES, both.index)
    for name in ("outline_area", "lot_area"):
        new, old = both[name].where(both[name] > 0), both[f"{name}_gone"]
        differs |= (new / old.where(old > 0) - 1).abs() > SAME_AREA
    return differs


def _is_unlike(both: pd.DataFrame) -> pd.Series:
    unlike = pd.Series(False, both.index)
    for name in ("address", "year_built"):
        new, old = both[name], both[f"{name}_gone"]
        unlike |= new.notna() & old.notna() & (new != old)
    return unlike
