"""What a learner learns from."""

from dataclasses import dataclass

import numpy as np

from valuation.core.price.inputs.schema import Schema


@dataclass
class Examples:
    """Sales as the schema encodes them."""

    schema: Schema
    matrix: np.ndarray
    log_prices: np.ndarray
    parcels: np.ndarray
    # From 0 to 1. Samples take the lowest, so they keep their members as sales come and go.
    draws: np.ndarray

    def where(self, keep: np.ndarray) -> "Examples":
        arrays = (self.matrix, self.log_prices, self.parcels, self.draws)
        return Examples(self.schema, *(array[keep] for array in arrays))

    def sample(self, most: int) -> np.ndarray:
        """Row numbers, in order."""
        return np.sort(np.argsort(self.draws, kind="stable")[:most])
