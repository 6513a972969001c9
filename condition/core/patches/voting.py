"""From the probabilities of a photo's patches to the photo's grade."""

import numpy as np

from condition.core.patches.settings import PatchSettings

# Small enough never to outweigh a vote.
TIE_BREAK = 1e-3


def margins(probabilities: np.ndarray) -> np.ndarray:
    ordered = np.sort(probabilities, axis=1)
    return ordered[:, -1] - ordered[:, -2]


def vote(probabilities: np.ndarray, settings: PatchSettings) -> tuple[np.ndarray, np.ndarray]:
    """Each grade's support, and its mean likelihood, over the patches that are sure enough.

    A tie goes to the higher mean likelihood. When no patch is sure, all of them vote.
    """
    is_sure = margins(probabilities) >= settings.least_margin
    voters = probabilities[is_sure] if is_sure.any() else probabilities
    mean = voters.mean(axis=0)
    if settings.vote == "likelihood":
        return mean, mean
    shares = np.bincount(voters.argmax(axis=1), minlength=len(mean)) / len(voters)
    return (1 - TIE_BREAK) * shares + TIE_BREAK * mean, mean
