"""The log value of a building as new: the roll's replacement cost, or else by its size and kind."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd

from parcels.core.frames import ParcelFrame, SaleFrame
from parcels.core.roles import ATTRIBUTE
from parcels.core.text import loose_key
from valuation.core.price.inputs.numbers import as_numbers

MIN_PER_CLASS, MAX_CLASSES = 30, 30
SALES_PER_ATTRIBUTE, MAX_ATTRIBUTES = 25, 12
MIN_CORRELATION = 0.1
OLDEST = 120
# The weights start with the level of costs on the roll, the level without them, the power of the
# living area, and what a century of age does beyond the discount.
COSTED, UNCOSTED, AREA, AGE = range(4)


@dataclass
class Replacement:
    usual_area: float
    classes: list[str]
    # Measures that rise with the building's worth, each with its median and its spread.
    attributes: dict[str, tuple[float, float]]
    weights: np.ndarray

    @classmethod
    def over(cls, sales: SaleFrame, inputs: Collection[str]) -> "Replacement":
        """Chooses the terms, from among the price model's `inputs`, with all weights at zero."""
        counts = loose_key(sales["property_class"]).value_counts().sort_index()
        classes = counts[counts >= MIN_PER_CLASS].nlargest(MAX_CLASSES).index.tolist()
        names = [name for name in inputs if name.startswith(ATTRIBUTE) and name in sales]
        numbers = pd.DataFrame({name: as_numbers(sales[name]) for name in names}, sales.index)
        numbers = numbers.loc[:, (numbers.count() > len(sales) / 2) & (numbers.nunique() > 1)]
        telling = numbers.corrwith(np.log(sales["price"])).astype("float64")
        room = min(len(sales) // SALES_PER_ATTRIBUTE, MAX_ATTRIBUTES)
        attributes = {
            name: (numbers[name].median(), numbers[name].std())
            for name in telling[telling > MIN_CORRELATION].nlargest(room).index
        }
        area = np.nan_to_num(sales.loc[sales["living_area"] > 0, "living_area"].median(), nan=1)
        return cls(float(area), classes, attributes, np.zeros(4 + len(attributes) + len(classes)))

    def terms(self, parcels: ParcelFrame) -> tuple[np.ndarray, np.ndarray]:
        """The columns that the weights multiply, and the log of the roll's cost to add."""
        cost, area = (parcels[n].where(parcels[n] > 0) for n in ("replacement_cost", "living_area"))
        age = (parcels["date"].dt.year - parcels["year_built"]).clip(0, OLDEST) / 100 - 0.5
        measures = [
            ((as_numbers(parcels[name]) - median) / spread).clip(-3, 3)
            if name in parcels
            else 0 * age
            for name, (median, spread) in self.attributes.items()
        ]
        own = np.column_stack([np.ones(len(age)), np.log(area / self.usual_area), age, *measures])
        is_costed, keys = cost.notna().to_numpy(), loose_key(parcels["property_class"])
        columns = [is_costed, np.nan_to_num(own) * ~is_costed[:, None]]
        columns += [(keys == name).to_numpy(bool) for name in self.classes]
        return np.column_stack(columns), np.log(cost).fillna(0).to_numpy()

    def values(self, parcels: ParcelFrame) -> pd.Series:
        """Missing for a building of unknown size."""
        terms, costs = self.terms(parcels)
        has_size = (parcels["replacement_cost"] > 0) | (parcels["living_area"] > 0)
        return pd.Series(np.exp(terms @ self.weights + costs), parcels.index).where(has_size)

    def prior(self, level: float, costed_level: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each weight's mean, spread and bounds before any sale is seen."""
        means, spreads = np.zeros(len(self.weights)), np.full(len(self.weights), 0.3)
        means[[COSTED, UNCOSTED, AREA]] = costed_level, level, 0.9
        spreads[[COSTED, UNCOSTED, AREA]] = 2, 2, 0.15
        bounds = np.tile([-np.inf, np.inf], (len(means), 1))
        bounds[AREA] = 0.3, 1.2
        bounds[AGE + 1 : AGE + 1 + len(self.attributes), 0] = 0
        return means, spreads, bounds
