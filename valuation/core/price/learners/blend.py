"""The default: an additive model, corrected by learned comparables, and blended with trees."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from parcelsight.parallel import slices
from valuation.core.price.inputs.schema import PLACE, WEAR, YEAR, Schema
from valuation.core.price.learners.base import Examples, Learner
from valuation.core.price.regression.additive import Additive
from valuation.core.price.regression.boosting import Trees
from valuation.core.price.regression.kriging import LEARNING_SALES, NEIGHBOURS, Kriging
from valuation.core.price.regression.neighbours import Neighbours

DISTRICT_SALES = 80
BATCH = 20_000
MANY_SALES = 5_000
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

    def survey(
        self,
        matrix: np.ndarray,
        parcels: np.ndarray | None = None,
        additive: np.ndarray | None = None,
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The estimate, the parcels' own columns, and columns that describe their surroundings.

        For training sales, `parcels` and `additive` keep each sale out of its own row.
        """
        model, schema = self.likeness.additive, self.likeness.schema
        effects = model.effects(matrix)
        additive = model.constant + effects.sum(axis=1) if additive is None else additive
        traits, structure = self.likeness.traits(matrix, effects), self.likeness.structure(effects)
        district = self.neighbours.nearest(_positions(traits), DISTRICT_SALES, parcels)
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

    @classmethod
    def fit(cls, examples: Examples, seed: int) -> Self:
        matrix, log_prices, parcels = examples.matrix, examples.log_prices, examples.parcels
        market, unseen = _fit_market(examples, seed)
        batches = slices(len(matrix), BATCH)
        surveys = [market.survey(matrix[rows], parcels[rows], unseen[rows]) for rows in batches]
        estimate, own, surroundings = (np.concatenate(part) for part in zip(*surveys, strict=True))
        errors, level = (
            log_prices - estimate,
            float(np.median(log_prices - _class_levels(examples.schema, own))),
        )
        typical = float(np.median(np.abs(errors))) + 1e-4
        mending = _fit_trees(
            np.hstack([own, surroundings]),
            errors,
            400,
            seed,
            alpha=typical,
            learning_rate=0.05,
            min_data_in_leaf=20,
        )
        direct = _fit_trees(
            own,
            log_prices - level - _class_levels(examples.schema, own),
            700,
            seed,
            alpha=2.25 * typical,
            learning_rate=0.09,
            min_data_in_leaf=10,
        )
        return cls(market, mending, direct, level)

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


def _fit_market(examples: Examples, seed: int) -> tuple[Market, np.ndarray]:
    matrix, log_prices = examples.matrix, examples.log_prices
    additive, residuals = Additive.fit(examples.schema, matrix, log_prices, seed)
    effects, likeness = additive.effects(matrix), Likeness(examples.schema, additive, 1)
    structure = likeness.structure(effects)
    likeness.spread = float(structure.std()) + 1e-3
    traits = likeness.traits(matrix, effects)
    neighbours = Neighbours(_positions(traits), examples.parcels)
    chosen = np.random.default_rng(seed).permutation(len(matrix))[:LEARNING_SALES]
    nearest = neighbours.nearest(neighbours.positions[chosen], NEIGHBOURS, examples.parcels[chosen])
    land_levels = log_prices - structure - effects[:, 0] - effects[:, -1]
    kriging = Kriging.fit(traits, residuals, chosen, nearest)
    market = Market(
        likeness, neighbours, kriging, land_levels.astype("float32"), log_prices.astype("float32")
    )
    return market, log_prices - residuals


def _class_levels(schema: Schema, own: np.ndarray) -> np.ndarray | float:
    """Trees cannot single out a small class, so they start from each class's level."""
    column = schema.columns.get("property_class")
    return 0 if column is None else own[:, column]


def _positions(traits: np.ndarray) -> np.ndarray:
    """Among sales at one spot, such as a block's units, the most alike come first."""
    return np.column_stack([traits[:, :2], LIKENESS_METRES * traits[:, 3]])


def _fit_trees(
    columns: np.ndarray, response: np.ndarray, rounds: int, seed: int, **settings: Any
) -> Trees:
    leaves = 8 if len(response) < MANY_SALES else int(np.clip(np.sqrt(len(response)) / 4, 31, 127))
    falls_with_wear = [-1 if column == WEAR else 0 for column in range(columns.shape[1])]
    sampling = {"feature_fraction": 0.3, "bagging_fraction": 0.8, "bagging_freq": 1, "seed": seed}
    return Trees.fit(
        columns,
        response,
        rounds,
        objective="huber",
        num_leaves=leaves,
        monotone_constraints=falls_with_wear,
        **sampling,
        **settings,
    )
