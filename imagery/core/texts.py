"""Texts as vectors in the space of the encoder that reads text."""

from collections.abc import Iterable, Sequence

import numpy as np

from imagery.core.prepared import prepared_file
from imagery.core.weights import SIGLIP_BASE


def text_vectors(texts: Sequence[str]) -> np.ndarray:
    file = prepared_file("imagery.core.networks.texts", [SIGLIP_BASE, texts], "Reading the prompts")
    return np.load(file)


def mean_text_vectors(groups: Iterable[Sequence[str]]) -> np.ndarray:
    """A unit vector for each group of texts that say the same thing."""
    listed = list(groups)
    vectors = text_vectors([text for group in listed for text in group])
    starts = np.cumsum([0, *map(len, listed[:-1])])
    sums = np.add.reduceat(vectors, starts)
    return sums / np.linalg.norm(sums, axis=1, keepdims=True)


def similarities(pictures: np.ndarray, texts: np.ndarray) -> np.ndarray:
    """The mean of the whole picture's cosine to each text, and its regions' cosines."""
    return pictures.astype("float32") @ for_pictures(texts).T


def for_pictures(texts: np.ndarray) -> np.ndarray:
    return np.hstack([texts, texts]) / 2
