"""What every learner offers."""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from valuation.core.price.inputs.schema import Schema


@dataclass
class Examples:
    """Sales as the schema encodes them."""

    schema: Schema
    matrix: np.ndarray
    log_prices: np.ndarray
    parcels: np.ndarray

    def where(self, keep: np.ndarray) -> "Examples":
        return Examples(self.schema, self.matrix[keep], self.log_prices[keep], self.parcels[keep])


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
