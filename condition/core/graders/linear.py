"""A linear layer on a frozen encoder's vector of the whole photo."""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np
from scipy.special import softmax

from condition.core.readings import UNKNOWN
from condition.core.splitting import split_by_building
from condition.core.study import Study
from parcels.core.roles import CONDITIONS

INVERSE_PENALTIES = (1e-4, 3e-4, 1e-3, 3e-3, 1e-2, 1e-1)
INNER_FOLDS = 3


@dataclass
class LinearGrader:
    starts_from_text: ClassVar[bool] = False
    weights: np.ndarray
    offsets: np.ndarray

    @classmethod
    def fit(cls, study: Study, seen: np.ndarray) -> Self:
        labels = study.best_labels
        known = seen & (labels != UNKNOWN)
        return cls.learn(study.vectors[known], labels[known], study.buildings[known], study.seed)

    @classmethod
    def learn(
        cls, vectors: np.ndarray, labels: np.ndarray, buildings: np.ndarray, seed: int
    ) -> Self:
        """Classes count alike however rare. The penalty is chosen within the given photos."""
        folds = split_by_building(labels, buildings, INNER_FOLDS, seed)
        weight = 1 / np.bincount(labels)[labels]

        def held_out_loss(inverse_penalty: float) -> float:
            right = np.empty(len(labels))
            for held in (folds == fold for fold in np.unique(folds)):
                grader = cls._fit(vectors[~held], labels[~held], inverse_penalty)
                right[held] = grader.probabilities(vectors[held])[
                    np.arange(held.sum()), labels[held]
                ]
            return -np.log(right.clip(1e-6)) @ weight

        return cls._fit(vectors, labels, min(INVERSE_PENALTIES, key=held_out_loss))

    def probabilities(self, vectors: np.ndarray) -> np.ndarray:
        return softmax(vectors.astype("float32") @ self.weights + self.offsets, axis=1)

    def support(self, probabilities: np.ndarray) -> np.ndarray:
        return probabilities

    @classmethod
    def _fit(cls, vectors: np.ndarray, labels: np.ndarray, inverse_penalty: float) -> Self:
        from sklearn.linear_model import LogisticRegression

        vectors = vectors.astype("float32")
        mean, spread = vectors.mean(axis=0), vectors.std(axis=0) + 1e-6
        fitted = LogisticRegression(C=inverse_penalty, class_weight="balanced", max_iter=1000)
        fitted.fit((vectors - mean) / spread, labels)
        # With two classes there is one row of weights, for the second.
        learned = fitted.classes_[-len(fitted.coef_) :]
        weights, offsets = (
            np.zeros((len(mean), len(CONDITIONS)), "float32"),
            np.full(len(CONDITIONS), -np.inf),
        )
        offsets[fitted.classes_] = 0
        weights[:, learned] = (fitted.coef_ / spread).T
        offsets[learned] = fitted.intercept_ - mean @ weights[:, learned]
        return cls(weights, offsets)
