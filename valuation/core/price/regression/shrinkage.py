"""Bayesian regression that learns how far to shrink each group of weights, and keeps signs."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import cho_factor, lapack, solve_triangular
from scipy.optimize import brentq, nnls

# What a prior's expected size counts for, in well-determined weights.
PRIOR_WEIGHT = 1.0
# Settles the weights that neither sales nor priors do.
JITTER = 0.01
MAX_LOG_SHRINKING = 3


@dataclass
class Prior:
    """Each row is a combination of a term's weights, expected to be about `size` from zero."""

    rows: np.ndarray
    size: float
    # How many of the rows follow from the others.
    redundant: int = 0


class Shrinkage:
    """Sizes are in units of the noise, and are re-estimated by MacKay's evidence rule."""

    def __init__(self, priors: list[tuple[slice, Prior]]) -> None:
        self.groups = [
            (span, prior.rows.T @ prior.rows, prior.size**2, len(prior.rows) - prior.redundant)
            for span, prior in priors
            if prior.rows.any()
        ]
        self.variances = [variance for _, _, variance, _ in self.groups]

    def precision(self, gram: np.ndarray) -> np.ndarray:
        precision = gram + JITTER * np.eye(len(gram))
        for (span, penalty, *_), variance in zip(self.groups, self.variances, strict=True):
            precision[span, span] += penalty / variance
        return precision

    def learn(self, gram: np.ndarray, moments: np.ndarray, noise: float) -> None:
        covariance = inverse(self.precision(gram))
        weights = covariance @ moments / noise
        for number, (span, penalty, expected, rank) in enumerate(self.groups):
            left_to_prior = (covariance[span, span] * penalty).sum() / self.variances[number]
            determined = max(rank - left_to_prior, 0)
            squares = weights[span] @ penalty @ weights[span]
            self.variances[number] = (squares + PRIOR_WEIGHT * expected) / (
                determined + PRIOR_WEIGHT
            )

    def limit(self, gram: np.ndarray, most: float) -> None:
        """Shrinks every group alike, if need be, until the fit has `most` degrees of freedom."""
        learned = np.array(self.variances)

        def excess(log_factor: float) -> float:
            self.variances = list(learned * np.exp(log_factor))
            return float((inverse(self.precision(gram)) * gram).sum()) - most

        if len(gram) > most and excess(0) > 0 and excess(-MAX_LOG_SHRINKING) < 0:
            excess(brentq(excess, -MAX_LOG_SHRINKING, 0, xtol=0.02))


def inverse(symmetric: np.ndarray) -> np.ndarray:
    upper, _ = lapack.dpotri(cho_factor(symmetric, check_finite=False)[0])
    return np.triu(upper) + np.triu(upper, 1).T


def solve_with_signs(precision: np.ndarray, moments: np.ndarray, signs: np.ndarray) -> np.ndarray:
    """Penalised least squares in which each weight with a sign of 1 or -1 keeps that sign."""
    order = np.argsort(signs != 0, kind="stable")
    free = int((signs == 0).sum())
    root = np.linalg.cholesky(precision[np.ix_(order, order)]).T
    target = solve_triangular(root, moments[order], trans="T", check_finite=False)
    # The root is triangular, so its last rows hold only the signed weights.
    held, weights = signs[order][free:], np.zeros(len(signs))
    if len(held):
        weights[free:] = held * nnls(root[free:, free:] * held, target[free:], maxiter=10**5)[0]
    rest = target[:free] - root[:free, free:] @ weights[free:]
    weights[:free] = solve_triangular(root[:free, :free], rest, check_finite=False)
    return weights[np.argsort(order)]
