"""What every learner offers."""

from typing import ClassVar, Self

import numpy as np

from valuation.core.price.inputs.examples import Examples


class Learner:
    """Subclasses are dataclasses of plain data, so that they can be stored safely."""

    # Whether more wear never raises the learner's own prediction. Otherwise it is made so.
    is_monotone: ClassVar[bool] = False
    # Whether picture vectors are among its columns.
    takes_vectors: ClassVar[bool] = False
    # Whether its held-out errors go on to teach the corrections for regressivity and pictures.
    is_stacked: ClassVar[bool] = False

    @classmethod
    def fit(cls, examples: Examples, seed: int) -> Self:
        raise NotImplementedError

    def predict(self, matrix: np.ndarray) -> np.ndarray:
        """Log prices of parcels that the learner has not seen."""
        raise NotImplementedError

    def wear_effects(self, matrix: np.ndarray) -> np.ndarray | None:
        """What wear adds to each log price, if that is a term of its own."""
        return None
