"""The ways to grade a photo. A new one is one file and one line here."""

from typing import Protocol, Self

import numpy as np

from condition.core.graders.linear import LinearGrader


class Grader(Protocol):
    """A dataclass of plain data. Labels are 0, 1 and 2 for A, B and C."""

    @classmethod
    def fit(
        cls, vectors: np.ndarray, labels: np.ndarray, buildings: np.ndarray, seed: int
    ) -> Self: ...

    def likelihoods(self, vectors: np.ndarray) -> np.ndarray: ...


GRADERS: dict[str, type[Grader]] = {"linear": LinearGrader}
