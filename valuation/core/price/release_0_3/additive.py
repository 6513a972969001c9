"""Log price as a sum of one curve for each number and one premium for each category."""

from dataclasses import dataclass

import numpy as np

from parcelsight.parallel import slices
from valuation.core.price.regression.design import BATCH, Design


@dataclass
class Additive:
    design: Design
    constant: float
    weights: np.ndarray

    def effects(self, matrix: np.ndarray) -> np.ndarray:
        """A column for each block of the design. With `constant`, they add up to the log price."""
        weights = self.weights.astype("float32")
        parts = (self.design.weighted(matrix[rows], weights) for rows in slices(len(matrix), BATCH))
        return np.vstack([np.column_stack(blocks) for blocks in parts])
