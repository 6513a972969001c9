"""The ways to grade a photo's vector. A new one is one file and one line here."""

from typing import ClassVar, Protocol, Self

import numpy as np

from condition.core.graders.linear import LinearGrader
from condition.core.graders.ordinal import OrdinalGrader
from condition.core.study import Study


class Grader(Protocol):
    """A dataclass of plain data."""

    starts_from_text: ClassVar[bool]

    @classmethod
    def fit(cls, study: Study, seen: np.ndarray) -> Self:
        """Learns from the labels of the `seen` photos alone."""

    def probabilities(self, vectors: np.ndarray) -> np.ndarray: ...

    def support(self, probabilities: np.ndarray) -> np.ndarray:
        """The probabilities as they would be if all grades were equally common."""


GRADERS: dict[str, type[Grader]] = {"default": OrdinalGrader, "linear": LinearGrader}
