"""Two questions in order: is the building past A, and if so, does it need repair?

Each starts from text prompts. Labels then bend it, the more the more there are.
"""

from dataclasses import dataclass
from functools import cache
from typing import ClassVar, Self

import numpy as np
from scipy.special import expit

from condition.core import prompts
from condition.core.graders.bayes import Posterior, fit_logistic
from condition.core.readings import UNKNOWN
from condition.core.study import MAX_SAMPLED, Space, Study
from condition.core.weighing import USUAL_SHARES
from imagery.core.texts import for_pictures, mean_text_vectors

# Log odds of each question, from a photo's likeness to B over A and to C over B.
TEXT_SLOPES = np.array([[140.0, 14.0], [25.0, 170.0]])
TEXT_OFFSETS = np.array([2.2, 0.5])
SHARES_COUNT_AS = 30
# Without a floor, a town with no run-down house would see its worst ones called C.
RAREST_SHARE = 0.02
# How far labels may move the level, the trust in what was believed, the weight of age, and the
# rest. Each may be several times looser, where the labels show that the prompts do not fit.
LEVEL_DOUBT, SLOPE_DOUBT, AGE_DOUBT, OTHER_DOUBT = 1.4, 0.3, 0.5, 3.0
LOOSENINGS = (1, 2, 4, 8)
LABELS_PER_LOOSENING = 5


@dataclass
class Question:
    """One question after learning. `level` and `basis` give the posterior's features."""

    level: float
    basis: np.ndarray
    posterior: Posterior

    @classmethod
    def fit(
        cls, basis: np.ndarray, centred: np.ndarray, believed: np.ndarray, outcomes: np.ndarray
    ) -> "Question":
        features = _features(LEVEL_DOUBT, basis, centred)
        # A slip or two among the first labels must not throw the prompts away.
        allowed = [
            each for each in LOOSENINGS if each <= max(len(outcomes) / LABELS_PER_LOOSENING, 1)
        ]
        fits = {each: fit_logistic(each * features, believed, outcomes) for each in allowed}
        best = max(fits, key=lambda each: fits[each].log_evidence)
        return cls(best * LEVEL_DOUBT, best * basis, fits[best])

    def features(self, centred: np.ndarray) -> np.ndarray:
        return _features(self.level, self.basis, centred)


@dataclass
class OrdinalGrader:
    starts_from_text: ClassVar[bool] = True
    weights: np.ndarray
    offsets: np.ndarray
    shares: np.ndarray

    @classmethod
    def from_text(cls) -> Self:
        return cls(_text_weights(), TEXT_OFFSETS, USUAL_SHARES)

    @classmethod
    def fit(cls, study: Study, seen: np.ndarray) -> Self:
        """The roll's grades come first, so that the photos' own have the last word."""
        grader, sample = cls.from_text(), study.vectors[:: len(study.vectors) // MAX_SAMPLED + 1]
        taught = 0
        for labels in (study.recorded, study.labels):
            if (known := seen & (labels != UNKNOWN)).any():
                grader, _ = grader.taught(study.space, study.vectors[known], labels[known])
                taught += known.sum()
        if taught:
            # Labels may have been picked for being hard, so the shares are read off all photos.
            found = grader.probabilities(sample).mean(axis=0)
            shares = (taught * found + SHARES_COUNT_AS * USUAL_SHARES) / (taught + SHARES_COUNT_AS)
            grader.shares = shares.clip(RAREST_SHARE)
        return grader

    def taught(
        self, space: Space, vectors: np.ndarray, labels: np.ndarray
    ) -> tuple[Self, list[Question]]:
        centred, believed = vectors - space.centre, self.log_odds(vectors)
        weights, offsets, questions = self.weights.copy(), self.offsets.copy(), []
        for step in range(len(offsets)):
            asked = labels >= step
            trusted = [self.weights[:, step], _text_weights()[:, step]]
            leads = [*np.multiply(trusted, SLOPE_DOUBT), AGE_DOUBT * space.ageing]
            basis = np.column_stack([*leads, OTHER_DOUBT * space.directions])
            best = Question.fit(basis, centred[asked], believed[asked, step], labels[asked] > step)
            change = best.basis @ best.posterior.weights[1:]
            weights[:, step] += change
            offsets[step] += best.level * best.posterior.weights[0] - space.centre @ change
            questions.append(best)
        return type(self)(weights, offsets, self.shares), questions

    def log_odds(self, vectors: np.ndarray) -> np.ndarray:
        return vectors.astype("float32") @ self.weights.astype("float32") + self.offsets

    def probabilities(self, vectors: np.ndarray) -> np.ndarray:
        past_a, needs_repair = expit(self.log_odds(vectors)).T
        return np.column_stack([1 - past_a, past_a * (1 - needs_repair), past_a * needs_repair])

    def support(self, probabilities: np.ndarray) -> np.ndarray:
        odds = probabilities / self.shares
        return odds / odds.sum(axis=1, keepdims=True)


def _features(level: float, basis: np.ndarray, centred: np.ndarray) -> np.ndarray:
    return np.column_stack([np.full(len(centred), level), centred @ basis])


@cache
def _text_weights() -> np.ndarray:
    steps = np.diff(mean_text_vectors(prompts.GRADES.values()), axis=0)
    return for_pictures(TEXT_SLOPES @ steps).T
