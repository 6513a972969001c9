"""An additive model, corrected by learned comparables, and blended with trees."""

from dataclasses import dataclass

import numpy as np

from valuation.core.price.inputs.schema import PLACE, WEAR, YEAR, Schema
from valuation.core.price.learners.base import Learner
from valuation.core.price.regression.boosting import Trees
from valuation.core.price.regression.neighbours import Neighbours
from valuation.core.price.release_0_3.additive import Additive
from valuation.core.price.release_0_3.kriging import NEIGHBOURS, Kriging

DISTRICT_SALES = 80
# Without a location, a parcel's neighbours are the most alike of its neighbourhood.
NOWHERE_METRES, NEIGHBOURHOOD_METRES = 1e6, 1e3
LIKENESS_METRES = 20


@dataclass
class Likeness:
    """Describes parcels by what makes two of them comparable."""

    schema: Schema
    additive: Additive
    spread: float

    def structure(self, effects: np.ndarray) -> np.ndarray:
        """What the building and the lot add to the log price, apart from place, time and wear."""
        design = self.additive.design
        own = effects[:, 1 : len(design.curves) + len(design.levels)].sum(axis=1) + effects[:, -2]
        return (
            own - effects[:, len(design.curves)]
            if "neighborhood" in self.schema.categories
            else own
        )

    def traits(self, matrix: np.ndarray, effects: np.ndarray) -> np.ndarray:
        columns = self.schema.columns
        curves = {curve.column: curve for curve in self.additive.design.curves}
        sizes = [
            columns[name] for name in ("living_area", "lot_area", "year_built") if name in columns
        ]
        area = (
            matrix[:, columns["neighborhood"]]
            if "neighborhood" in columns
            else np.zeros(len(matrix))
        )
        nowhere = NOWHERE_METRES + NEIGHBOURHOOD_METRES * np.nan_to_num(area, nan=-1)
        places = np.where(np.isnan(matrix[:, PLACE]), nowhere[:, None], matrix[:, PLACE])
        likeness = [
            self.structure(effects) / self.spread,
            *(curves[column].scaled(matrix) for column in sizes),
        ]
        if "property_class" in columns:
            likeness.append(
                np.minimum(np.nan_to_num(matrix[:, columns["property_class"]], nan=3), 3)
            )
        return np.column_stack([places, curves[YEAR].scaled(matrix), *likeness]).astype("float32")


@dataclass
class Market:
    """The additive model with learned comparables, and what else nearby sales show."""

    likeness: Likeness
    neighbours: Neighbours
    kriging: Kriging
    # Each sale's log price without what its own building, time and wear explain.
    land_levels: np.ndarray
    log_prices: np.ndarray

    def survey(self, matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The estimate, the parcels' own columns, and columns that describe their surroundings."""
        model, schema = self.likeness.additive, self.likeness.schema
        effects = model.effects(matrix)
        additive = model.constant + effects.sum(axis=1)
        traits, structure = self.likeness.traits(matrix, effects), self.likeness.structure(effects)
        district = self.neighbours.nearest(_positions(traits), DISTRICT_SALES)
        near, street = district[:, :NEIGHBOURS], district[:, :10]
        weights, residuals = self.kriging.weights(traits, near), self.kriging.residuals[district]
        correction = (weights * residuals[:, :NEIGHBOURS]).sum(axis=1)
        # Wear stays out of these columns, so that it acts only where its direction is fixed.
        unworn = additive + correction - effects[:, -1]
        usual = self.kriging.traits[district[:, :15], 3:].mean(axis=1)
        distance = np.linalg.norm(
            self.kriging.traits[street, :2] - traits[:, None, :2], axis=2
        ).mean(axis=1)
        surroundings = [
            *(
                unworn,
                unworn - structure - effects[:, 0],
                structure,
                correction,
                weights.sum(axis=1),
            ),
            *(residuals[:, :count].mean(axis=1) for count in (5, 20, DISTRICT_SALES)),
            *(
                residuals[:, :NEIGHBOURS].std(axis=1),
                np.median(self.log_prices[street], axis=1),
                distance,
            ),
            *(usual, traits[:, 3:] - usual),
        ]

        own = matrix.copy()
        first_level = len(model.design.curves)
        own[:, schema.category_columns] = effects[
            :, first_level : first_level + len(schema.categories)
        ]
        own[:, WEAR] = np.nan_to_num(matrix[:, WEAR], nan=model.design.usual_wear)
        east, north = matrix[:, PLACE].T
        derived = [
            east + north,
            east - north,
            self.land_levels[street].mean(axis=1),
            self.land_levels[district].mean(axis=1),
        ]
        if "year_built" in schema.columns:
            derived.append(matrix[:, YEAR] - matrix[:, schema.columns["year_built"]])
        own = np.column_stack([own, *derived]).astype("float32")
        return additive + correction, own, np.column_stack(surroundings).astype("float32")


@dataclass
class Blend(Learner):
    market: Market
    # Trees that mend the market estimate's errors, and trees that price from scratch.
    mending: Trees
    direct: Trees
    level: float

    is_monotone = True
    is_stacked = True

    def predict(self, matrix: np.ndarray) -> np.ndarray:
        estimate, own, surroundings = self.market.survey(matrix)
        # Trees earn their weight with the number of sales; a small office leans on the curves.
        count = len(self.market.log_prices)
        mending_weight, direct_weight = 0.72 * count / (count + 3000), 0.34 * count / (count + 500)
        direct = (
            self.level + _class_levels(self.market.likeness.schema, own) + self.direct.predict(own)
        )
        mended = mending_weight * self.mending.predict(np.hstack([own, surroundings]))
        return estimate + mended + direct_weight * (direct - estimate)


def _class_levels(schema: Schema, own: np.ndarray) -> np.ndarray | float:
    """Trees cannot single out a small class, so they start from each class's level."""
    column = schema.columns.get("property_class")
    return 0 if column is None else own[:, column]


def _positions(traits: np.ndarray) -> np.ndarray:
    """Among sales at one spot, such as a block's units, the most alike come first."""
    return np.column_stack([traits[:, :2], LIKENESS_METRES * traits[:, 3]])
