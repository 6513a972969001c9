"""The published models' view of the data: every column and the price itself standardised."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from valuation.core.price.inputs.examples import Examples


@dataclass
class Standardiser:
    means: np.ndarray
    spreads: np.ndarray
    mean_price: float
    price_spread: float
    lowest_price: float

    @classmethod
    def fit(cls, examples: Examples) -> "Standardiser":
        columns, prices = pd.DataFrame(examples.matrix), np.exp(examples.log_prices)
        spreads = columns.std().replace(0, 1).fillna(1).to_numpy("float32")
        return cls(
            columns.mean().fillna(0).to_numpy("float32"),
            spreads,
            prices.mean(),
            prices.std() or 1,
            prices.min(),
        )

    def columns(self, matrix: np.ndarray) -> np.ndarray:
        return np.nan_to_num((matrix - self.means) / self.spreads)

    def label(self, log_prices: np.ndarray) -> np.ndarray:
        return (np.exp(log_prices) - self.mean_price) / self.price_spread

    def log_prices(self, label: np.ndarray) -> np.ndarray:
        """A model of the price itself can go below zero, where there is no logarithm."""
        return np.log(
            np.maximum(self.mean_price + self.price_spread * label, self.lowest_price / 2)
        )
