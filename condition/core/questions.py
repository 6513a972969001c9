"""Which photos a person should grade next."""

import numpy as np
from scipy.special import expit

from condition.core.graders.ordinal import OrdinalGrader
from condition.core.readings import UNKNOWN
from condition.core.study import Study

OFFERED_AT_ONCE = 10


def most_informative(study: Study, open_to_grade: np.ndarray, count: int) -> list[int]:
    """The positions of the photos whose grades would teach the default grader the most.

    Each pick counts as answered before the next, so that look-alikes are not offered together.
    """
    known = study.labels != UNKNOWN
    grader, questions = OrdinalGrader.from_text().taught(
        study.space, study.vectors[known], study.labels[known]
    )
    candidates = np.flatnonzero(open_to_grade)
    vectors = study.vectors[candidates]
    chances = expit(grader.log_odds(vectors))
    # The second question is only answered by a building that is past A.
    weights = chances * (1 - chances) * np.column_stack([np.ones(len(chances)), chances[:, 0]])
    # Rows whose dot products are the covariances of the photos' log odds.
    doubts = [
        np.linalg.solve(
            np.linalg.cholesky(question.posterior.precision),
            question.features(vectors - study.space.centre).T,
        ).T
        * np.sqrt(weight)[:, None]
        for question, weight in zip(questions, weights.T, strict=True)
    ]
    picked: list[int] = []
    for _ in range(min(count, len(candidates))):
        gains = sum(np.log1p(np.square(doubt).sum(axis=1)) for doubt in doubts)
        taken = np.isin(study.buildings[candidates], study.buildings[candidates[picked]])
        gains = np.where(taken, -1, gains)
        gains[picked] = -2
        picked.append(int(gains.argmax()))
        doubts = [_after_answer(doubt, doubt[picked[-1]]) for doubt in doubts]
    return candidates[picked].tolist()


def _after_answer(doubts: np.ndarray, answered: np.ndarray) -> np.ndarray:
    growth = np.sqrt(1 + answered @ answered)
    return doubts - np.outer(doubts @ answered, answered) / (growth * (growth + 1))
