"""How prices have moved, as the price model sees it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from valuation.core.price.inputs.examples import Examples
from valuation.core.price.inputs.schema import YEAR, category_keys, decimal_years
from valuation.core.price.stages.ensemble import Ensemble

BASKET = 40
MAX_POINTS = 73
MIN_FOR_OWN_INDEX = 20
MAX_CLASSES = 8
ALL = "All sales"


@dataclass
class PriceIndex:
    """The worth of a basket of sold parcels, month by month. Each large class has its own too."""

    years: np.ndarray
    levels: dict[str, np.ndarray]

    @classmethod
    def fit(cls, examples: Examples, ensemble: Ensemble) -> "PriceIndex":
        schema, matrix = examples.schema, examples.matrix
        if schema.years is None:
            return cls(np.zeros(1), {ALL: np.ones(1)})
        first, last = schema.years
        years = np.linspace(first, last, min(int(12 * (last - first)) + 2, MAX_POINTS))
        order = np.argsort(examples.draws, kind="stable")
        baskets = {ALL: order}
        for level, name in enumerate(schema.categories.get("property_class", [])[:MAX_CLASSES]):
            own = order[matrix[order, schema.columns["property_class"]] == level]
            if len(own) >= MIN_FOR_OWN_INDEX:
                baskets[name] = own
        levels = {}
        for name, rows in baskets.items():
            dated = np.tile(matrix[rows[:BASKET]], (len(years), 1))
            dated[:, YEAR] = np.repeat(schema.market_time(years), len(rows[:BASKET]))
            worth = ensemble.predict(dated).reshape(len(years), -1).mean(axis=1)
            levels[name] = np.exp(worth - worth[-1])
        return cls(years, levels)

    def factors(self, sold: pd.Series, classes: pd.Series, valued: pd.Timestamp) -> np.ndarray:
        """What takes each price from its sale's date to another. 1 for a sale without a date."""
        years, factors = decimal_years(sold).to_numpy(), np.ones(len(sold))
        keys, names = category_keys(classes), category_keys(pd.Series(list(self.levels)))
        for place, (name, levels) in enumerate(zip(names, self.levels.values(), strict=True)):
            rows = (keys == name).to_numpy() if place else slice(None)
            now = np.interp(decimal_years(pd.Series([valued])), self.years, levels)
            factors[rows] = now / np.interp(years[rows], self.years, levels)
        return np.nan_to_num(factors, nan=1)
