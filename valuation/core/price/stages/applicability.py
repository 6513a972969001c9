"""Which parcels the sales can speak for."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from valuation.core.buildings import is_bare
from valuation.core.frames import FeatureFrame, TrainingSales
from valuation.core.price.inputs.schema import DERIVED, PLACE, Schema, category_keys
from valuation.core.price.regression.neighbours import Neighbours

MIN_ALIKE = 5
# How many times beyond the smallest or largest sold a parcel may be.
SIZE_REACH = {"living_area": 3, "lot_area": 20}
SPREAD_IN_A_CLASS = 0.2
MIN_REACH_METRES = 20_000


@dataclass
class Applicability:
    # The sales in each class that has enough, or None when the sales have no classes.
    classes: dict[str, int] | None
    sizes: dict[str, tuple[float, float]]
    # The classes in which enough bare lots have sold. Parcels without a class count as "".
    bare_classes: list[str]
    places: Neighbours | None
    reach_metres: float

    @classmethod
    def fit(cls, schema: Schema, sales: TrainingSales, matrix: np.ndarray) -> "Applicability":
        counts = category_keys(sales["property_class"]).value_counts()
        bare = category_keys(sales["property_class"]).fillna("")[is_bare(sales)].value_counts()
        positive = {name: sales.loc[sales[name] > 0, name] for name in SIZE_REACH}
        located = np.unique(matrix[~np.isnan(matrix[:, PLACE[0]])][:, PLACE], axis=0)
        places = Neighbours(located, np.arange(len(located))) if len(located) > 1 else None
        return cls(
            counts[counts >= MIN_ALIKE].to_dict() if counts.sum() > len(sales) / 2 else None,
            {
                name: (sizes.min(), sizes.max())
                for name, sizes in positive.items()
                if len(sizes) > len(sales) / 2
            },
            bare_classes=sorted(bare.index[bare >= MIN_ALIKE]),
            places=places,
            reach_metres=max(
                MIN_REACH_METRES, float(np.ptp(located, axis=0).max()) / 2 if places else 0
            ),
        )

    def class_variance(self, parcels: FeatureFrame) -> np.ndarray:
        """How unsure the level of each parcel's class is, given how few sales set it."""
        counts = category_keys(parcels["property_class"]).map(self.classes or {}).astype("float64")
        return (SPREAD_IN_A_CLASS**2 / counts).fillna(0).to_numpy()

    def objections(self, schema: Schema, parcels: FeatureFrame, matrix: np.ndarray) -> pd.Series:
        """Why each parcel cannot be valued, or missing where it can."""
        reasons = pd.Series(index=parcels.index, dtype="str")
        if self.places:
            places = matrix[:, PLACE]
            nearest = self.places.positions[self.places.nearest(np.nan_to_num(places), 1)[:, 0]]
            is_far = np.linalg.norm(places - nearest, axis=1) > self.reach_metres
            reasons[is_far] = f"No parcel has sold within {self.reach_metres / 1000:.0f} km."
        for name, (least, most) in self.sizes.items():
            sizes, reach = parcels[name].where(parcels[name] > 0), SIZE_REACH[name]
            reasons[sizes > most * reach] = (
                f"Its {schema.label(name)} is over {reach} times the largest sold."
            )
            reasons[sizes < least / reach] = (
                f"Its {schema.label(name)} is under 1/{reach} of the smallest sold."
            )
        keys = category_keys(parcels["property_class"])
        lots_sold = keys.isin(self.bare_classes) | ("" in self.bare_classes)
        reasons[is_bare(parcels) & ~lots_sold] = (
            "It has no building on record, and too few such parcels have sold."
        )
        if self.classes is not None:
            classes = parcels["property_class"]
            rare = classes.notna() & ~keys.isin(self.classes)
            reasons[rare] = (
                f"Fewer than {MIN_ALIKE} parcels of class " + classes[rare] + " have valid sales."
            )
        if recorded := [column for name, column in schema.columns.items() if name not in DERIVED]:
            is_blank = np.isnan(matrix[:, recorded]).all(axis=1)
            reasons[is_blank] = "None of the attributes that prices depend on is recorded for it."
        if schema.vector_width:
            reasons[np.isnan(matrix[:, -1]) & reasons.isna()] = (
                "This price model needs a picture, and it has none."
            )
        return reasons
