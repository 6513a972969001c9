"""Weighs what a parcel's photos show against the grade that the roll gives it."""

import numpy as np
import pandas as pd

from condition.core.readings import UNKNOWN, as_labels
from parcels.core.roles import CONDITIONS

# For each grade on the roll, and last for none: how often a building truly is A, B and C.
Chances = list[list[float]]
USUAL_SHARES = np.array([0.15, 0.8, 0.05])
# Until people have graded photos, a roll's grade was seen on this share of the buildings, and is
# a guess on the rest. That belief counts for so many photos of each grade.
USUAL_TRUST, TRUST_COUNTS_AS = 0.8, 20
# The share of a grade's worth that is left after a year.
YEARLY_TRUST = 0.95


def chances_by_roll(
    shares: np.ndarray = USUAL_SHARES, checked: pd.DataFrame | None = None
) -> Chances:
    """`checked` has a person's `grade` and the `recorded` one, once for each building."""
    counts = TRUST_COUNTS_AS * (USUAL_TRUST * np.eye(len(CONDITIONS)) + (1 - USUAL_TRUST) * shares)
    if checked is not None:
        both = checked[["recorded", "grade"]].dropna()
        np.add.at(counts, (as_labels(both["recorded"]), as_labels(both["grade"])), 1)
    chances = np.vstack([counts, shares])
    return (chances / chances.sum(axis=1, keepdims=True)).round(4).tolist()


def weigh(
    support: np.ndarray, recorded: pd.Series, years: pd.Series, chances: Chances
) -> np.ndarray:
    """Each grade's probability. `years` is how much later than the roll the photo was taken.

    `support` is the photos' evidence, as if all grades were equally common.
    """
    table, trust = np.array(chances), YEARLY_TRUST ** years.clip(lower=0).fillna(0).to_numpy(float)
    before = trust[:, None] * table[as_labels(recorded)] + (1 - trust[:, None]) * table[UNKNOWN]
    after = before * support
    return after / after.sum(axis=1, keepdims=True)


def likeliest(probabilities: np.ndarray, recorded: pd.Series) -> pd.Series:
    """The most probable grade. Against the roll's, it must be more likely right than wrong."""
    letters = np.array(CONDITIONS)[np.nan_to_num(probabilities).argmax(axis=1)]
    is_enough = probabilities.max(axis=1) > np.where(recorded.notna(), 0.5, 0)
    return pd.Series(letters, recorded.index, dtype="str").where(is_enough)
