"""What a grader may learn from: photos, their labels, the roll's grades and buildings' ages."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from sklearn.utils.extmath import randomized_svd

from condition.core.readings import UNKNOWN, as_labels
from condition.core.splitting import buildings_of, split_by_building
from imagery.core.vectors import Pictures
from parcels.core.folds import FOLD_COUNT
from parcelsight.summary import Summary

MIN_BUILDINGS = FOLD_COUNT
MIN_AGES, AGE_PENALTY = 50, 0.3
MAX_DIRECTIONS, MAX_SAMPLED = 256, 5000


def learnable(labels: np.ndarray, buildings: np.ndarray) -> list[int]:
    """The labels that enough buildings have. Fewer than two cannot be scored."""
    counts = pd.Series(buildings).groupby(labels).nunique().drop(UNKNOWN, errors="ignore")
    return counts.index[counts >= MIN_BUILDINGS].tolist()


@dataclass
class Space:
    """The ways in which an office's photos differ, scaled so that a photo has length one."""

    centre: np.ndarray
    directions: np.ndarray
    # Along it a building looks older, by one standard deviation a unit. Zero without ages.
    ageing: np.ndarray
    age_scores: Summary | None

    @classmethod
    def fit(
        cls, vectors: np.ndarray, ages: np.ndarray, buildings: np.ndarray, seed: int
    ) -> "Space":
        sample = np.random.default_rng(seed).permutation(len(vectors))[:MAX_SAMPLED]
        vectors, ages = vectors[sample].astype("float32"), ages[sample]
        centre = vectors.mean(axis=0)
        centred = vectors - centre
        count = min(MAX_DIRECTIONS, *centred.shape)
        axes = randomized_svd(centred, count, n_iter=1, random_state=0)[2].T
        directions = axes / (np.sqrt(np.square(centred).sum(axis=1).mean()) + 1e-6)
        known = ~np.isnan(ages)
        if known.sum() < MIN_AGES or not np.ptp(ages[known]):
            return cls(centre, directions, np.zeros(len(centre)), None)
        places = centred[known] @ directions
        weights, scores = _learn_age(places, ages[known], buildings[sample][known], seed)
        return cls(
            centre, directions, directions @ weights / (np.std(places @ weights) + 1e-9), scores
        )


@dataclass
class Study:
    vectors: np.ndarray
    labels: np.ndarray
    recorded: np.ndarray
    ages: np.ndarray
    buildings: np.ndarray
    seed: int

    @classmethod
    def of(cls, photos: Pictures, seed: int) -> "Study":
        """`shown` may give each photo a `grade`, a `recorded` grade and an `age`."""
        shown = photos.shown.reindex(columns=["grade", "recorded", "age"])
        labels, recorded = as_labels(shown["grade"]), as_labels(shown["recorded"])
        ages = shown["age"].to_numpy("float64")
        return cls(photos.vectors, labels, recorded, ages, buildings_of(photos.shown), seed)

    @cached_property
    def space(self) -> Space:
        return Space.fit(self.vectors, self.ages, self.buildings, self.seed)

    @property
    def has_own_labels(self) -> bool:
        return len(learnable(self.labels, self.buildings)) >= 2

    @property
    def best_labels(self) -> np.ndarray:
        """The photos' grades, filled from the roll while they are too few, and none too rare."""
        labels = self.labels
        if not self.has_own_labels:
            labels = np.where(labels == UNKNOWN, self.recorded, labels)
        known = learnable(labels, self.buildings)
        return np.where(np.isin(labels, known) & (len(known) >= 2), labels, UNKNOWN)


def _learn_age(
    places: np.ndarray, ages: np.ndarray, buildings: np.ndarray, seed: int
) -> tuple[np.ndarray, Summary]:
    """Ridge regression on the square root of age, since the first decades show the most."""
    wanted = np.sqrt(ages.clip(0))

    def fit(seen: np.ndarray | slice) -> np.ndarray:
        gram = places[seen].T @ places[seen] + AGE_PENALTY * np.eye(places.shape[1])
        return np.linalg.solve(gram, places[seen].T @ (wanted[seen] - wanted[seen].mean()))

    folds = split_by_building(np.zeros(len(ages)), buildings, FOLD_COUNT, seed)
    guessed = np.full(len(ages), np.nan)
    for held in (folds == fold for fold in np.unique(folds) if (folds != fold).any()):
        guessed[held] = (places[held] @ fit(~held) + wanted[~held].mean()).clip(0) ** 2
    return fit(slice(None)), {
        "photos": len(ages),
        "mean_error": round(float(np.abs(np.nan_to_num(guessed) - ages).mean()), 1),
        "mean_error_of_the_median_age": round(float(np.abs(np.median(ages) - ages).mean()), 1),
    }
