"""Grades from aerial chips, for parcels that nothing else grades."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn.utils.extmath import randomized_svd

from condition.core.graders.linear import LinearGrader
from condition.core.readings import as_labels, as_readings, letters
from condition.core.splitting import split_by_building
from condition.core.study import learnable
from parcels.core.folds import FOLD_COUNT
from parcelsight.parallel import side_by_side
from parcelsight.summary import Summary

MIN_PARCELS, MAX_PARCELS = 100, 5000
COMPONENTS, RESAMPLES = 32, 1000
# About 200 metres. Neighbours' chips overlap, so a block is held out together.
BLOCK_DEGREES = 0.002
TOO_FEW: Summary = {
    "used": False,
    "verdict": f"Not used: {MIN_PARCELS} parcels with a chip and differing grades are needed.",
}


@dataclass
class AerialGrader:
    components: np.ndarray
    year_knots: np.ndarray
    grader: LinearGrader

    def grade(self, vectors: np.ndarray, years: pd.Series) -> pd.DataFrame:
        """`aerial_condition` and `aerial_score`, empty where a parcel has no chip."""
        pictured = ~np.isnan(vectors[:, 0])
        terms = _year_terms(years[pictured], self.year_knots)
        found = self.grader.probabilities(np.hstack([terms, vectors[pictured] @ self.components]))
        readings = as_readings(found, np.full(len(found), "")).set_axis(years.index[pictured])
        grades = {"aerial_condition": letters(readings), "aerial_score": readings["score"]}
        return pd.DataFrame(grades).reindex(years.index)


def try_aerial(
    parcels: pd.DataFrame, vectors: np.ndarray, seed: int
) -> tuple[AerialGrader | None, Summary]:
    """The grader, only if chips clearly beat year built alone, and the evidence either way.

    `parcels` have a `known` grade, `year_built`, `longitude` and `latitude`.
    """
    rng = np.random.default_rng(seed)
    rows = rng.permutation(np.flatnonzero(parcels["known"].notna() & ~np.isnan(vectors[:, 0])))
    parcels, vectors = parcels.iloc[rows[:MAX_PARCELS]], vectors[rows[:MAX_PARCELS]]
    labels, blocks = as_labels(parcels["known"]), _blocks(parcels, vectors)
    grades = learnable(labels, blocks)
    kept = np.isin(labels, grades)
    if len(grades) < 2 or kept.sum() < MIN_PARCELS:
        return None, TOO_FEW
    vectors, labels, blocks = vectors[kept], labels[kept], blocks[kept]
    years = parcels["year_built"][kept]
    knots = np.unique(years.dropna().quantile([0, 0.25, 0.5, 0.75, 0.9, 1]).dropna())
    components = randomized_svd(vectors - vectors.mean(axis=0), COMPONENTS, random_state=0)[2].T
    by_year = _year_terms(years, knots)
    with_chips = np.hstack([by_year, vectors @ components])
    folds = split_by_building(labels, blocks, FOLD_COUNT, seed)

    def is_right(features: np.ndarray) -> np.ndarray:
        right = np.empty(len(labels))
        for held in (folds == fold for fold in range(FOLD_COUNT)):
            grader = LinearGrader.learn(features[~held], labels[~held], blocks[~held], seed)
            right[held] = grader.probabilities(features[held]).argmax(axis=1) == labels[held]
        return right

    right_by_year, right_with_chips = side_by_side(is_right, [by_year, with_chips])
    evidence = _compare(right_by_year, right_with_chips, labels, blocks, rng)
    if evidence["gain_interval"][0] <= 0:
        verdict = "Not used: chips do not clearly tell condition better than year built alone."
        return None, {"used": False, "verdict": verdict, **evidence}
    grader = AerialGrader(components, knots, LinearGrader.learn(with_chips, labels, blocks, seed))
    verdict = "They beat year built alone, and grade the parcels that nothing else does."
    return grader, {"used": True, "verdict": verdict, **evidence}


def _blocks(parcels: pd.DataFrame, vectors: np.ndarray) -> np.ndarray:
    """Without a location, parcels that share a chip are one block."""
    cells = parcels[["longitude", "latitude"]] // BLOCK_DEGREES
    cells["chip"] = np.where(cells["longitude"].isna(), vectors.sum(axis=1, dtype="float64"), 0)
    return cells.groupby(list(cells), dropna=False).ngroup().to_numpy()


def _year_terms(years: pd.Series, knots: np.ndarray) -> np.ndarray:
    """A line that may bend at each knot, and a mark for an unknown year."""
    hats = [np.interp(years, knots, corner) for corner in np.eye(len(knots))]
    return np.nan_to_num(np.column_stack([years.isna().to_numpy(float), *hats]))


def _compare(
    by_year: np.ndarray,
    with_chips: np.ndarray,
    labels: np.ndarray,
    blocks: np.ndarray,
    rng: np.random.Generator,
) -> Summary:
    def balanced(right: np.ndarray, weights: np.ndarray) -> float:
        sums, counts = np.bincount(labels, right * weights), np.bincount(labels, weights)
        return float((sums[counts > 0] / counts[counts > 0]).mean())

    draws = (rng.exponential(size=blocks.max() + 1)[blocks] for _ in range(RESAMPLES))
    gains = [balanced(with_chips - by_year, weights) for weights in draws]
    return {
        "parcels": len(labels),
        "balanced_accuracy_of_year_built": round(balanced(by_year, np.ones(len(labels))), 4),
        "balanced_accuracy_with_chips": round(balanced(with_chips, np.ones(len(labels))), 4),
        "gain_interval": np.percentile(gains, [2.5, 97.5]).round(4).tolist(),
    }
