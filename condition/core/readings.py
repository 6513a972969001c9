"""What a model reads in each photo, and how a parcel's photos combine."""

import numpy as np
import pandas as pd

from imagery.core.vectors import from_last_visit
from parcels.core.roles import CONDITIONS

SUPPORT = [f"support_{letter.lower()}" for letter in CONDITIONS]
UNKNOWN = -1
STEPS = np.array([0, 0.5, 1])
HALF_LIFE, UNDATED_WEIGHT = pd.Timedelta(days=180), 0.25
NO_BUILDING, UNFAMILIAR, MARKED = "no_building", "unfamiliar", "marked"
REFUSALS = {
    "interior": "The photo shows an interior.",
    "document": "The picture is a map, a plan, a document or a collage.",
    "rendering": "The picture is a rendering or a drawing, not a photo.",
    "overhead": "The photo was taken from too far above.",
    "hidden": "Trees, a fence or distance hide the building.",
    "outdoors": "The photo shows land, a street or a yard, and too little of a building.",
    "object": "The photo shows something other than a building.",
    "dark": "The photo is too dark or blurred.",
    "business": "The photo shows a shop, a factory or the like, and the grader knows only homes.",
    NO_BUILDING: "No part of the photo shows a building.",
    UNFAMILIAR: "The photo is unlike the graded ones, and may not show the building.",
    MARKED: "An analyst found no gradable building in the photo.",
}


def as_readings(support: np.ndarray, refusals: np.ndarray) -> pd.DataFrame:
    """The best supported grade is the photo's. The `score` runs from 0 for A to 1 for C."""
    readings = pd.DataFrame(support, columns=SUPPORT)
    return readings.assign(score=support @ STEPS, refusal=pd.array(refusals, "str"))


def as_labels(grades: pd.Series) -> np.ndarray:
    """0, 1 and 2 for A, B and C, and `UNKNOWN` for a blank."""
    return pd.Index(CONDITIONS).get_indexer(grades)


def letters(readings: pd.DataFrame) -> pd.Series:
    best = readings[SUPPORT].to_numpy(float).argmax(axis=1)
    return pd.Series(np.array(CONDITIONS)[best], readings.index, dtype="str")


def combine(photos: pd.DataFrame) -> pd.DataFrame:
    """By parcel: when `photographed`, the given `photo_grade`, and a prediction or a refusal.

    Only the last visit that showed the building counts, and its more recent photos count more.
    """
    shows_it = photos["refusal"].isna() | photos["grade"].notna()
    useful = photos[shows_it | ~shows_it.groupby(photos["parcel"]).transform("any")]
    recent = useful[from_last_visit(useful)].sort_values(["taken", "grade"], na_position="first")
    parcels = recent.groupby("parcel").agg(
        photographed=("taken", "max"), photo_grade=("grade", "last"), refusal=("refusal", "last")
    )
    read = recent[recent["score"].notna() & recent["refusal"].isna()]
    latest = read.groupby("parcel")["taken"].transform("max")
    weights = (0.5 ** ((latest - read["taken"]) / HALF_LIFE)).fillna(UNDATED_WEIGHT)
    sums = read[SUPPORT].mul(weights, axis="index").groupby(read["parcel"]).sum()
    return parcels.join(sums.div(sums.sum(axis="columns"), axis="index")).assign(
        photo_refusal=parcels.pop("refusal").map(REFUSALS).astype("str"),
        predicted_condition=letters(sums),
    )
