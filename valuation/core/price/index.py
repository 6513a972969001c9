"""How prices have moved, as the price model sees it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from valuation.core.price.ensemble import Ensemble
from valuation.core.price.schema import YEAR, Schema, decimal_years

BASKET = 60
MOST_POINTS = 73


@dataclass
class PriceIndex:
    """The worth of one basket of sold parcels, month by month. It ends at 1."""

    years: np.ndarray
    levels: np.ndarray

    @classmethod
    def fit(cls, schema: Schema, ensemble: Ensemble, sample: np.ndarray) -> "PriceIndex":
        if schema.years is None:
            return cls(np.zeros(1), np.ones(1))
        first, last = schema.years
        years = np.linspace(first, last, min(int(12 * (last - first)) + 2, MOST_POINTS))
        baskets = np.tile(sample[:BASKET], (len(years), 1))
        baskets[:, YEAR] = np.repeat(schema.market_time(years), len(sample[:BASKET]))
        levels = ensemble.predict(baskets).reshape(len(years), -1).mean(axis=1)
        return cls(years, np.exp(levels - levels[-1]))

    def factors(self, sold: pd.Series, valued: pd.Timestamp) -> np.ndarray:
        """What takes a price from its sale's date to another. 1 for a sale without a date."""
        then, now = (
            np.interp(decimal_years(days), self.years, self.levels)
            for days in (sold, pd.Series([valued]))
        )
        return np.nan_to_num(now / then, nan=1)
