"""Logistic regression that starts from a belief, and knows how sure it has become."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import cho_factor, cho_solve
from scipy.special import expit

MAX_STEPS = 50


@dataclass
class Posterior:
    weights: np.ndarray
    precision: np.ndarray
    log_evidence: float


def fit_logistic(features: np.ndarray, believed: np.ndarray, outcomes: np.ndarray) -> Posterior:
    """Weights have a standard normal prior, and add to the `believed` log odds.

    The posterior is Laplace's approximation, found by Newton's method.
    """

    def fit_of(weights: np.ndarray) -> float:
        odds = believed + features @ weights
        return (outcomes * odds - np.logaddexp(0, odds)).sum() - weights @ weights / 2

    weights = np.zeros(features.shape[1])
    for _ in range(MAX_STEPS):
        chances = expit(believed + features @ weights)
        precision = (features.T * chances * (1 - chances)) @ features + np.eye(len(weights))
        factor, before = cho_factor(precision), fit_of(weights)
        step = cho_solve(factor, features.T @ (outcomes - chances) - weights)
        while fit_of(weights + step) < before - 1e-9:
            step /= 2
        weights = weights + step
        if fit_of(weights) - before < 1e-6:
            break
    return Posterior(weights, precision, fit_of(weights) - np.log(np.diag(factor[0])).sum())
