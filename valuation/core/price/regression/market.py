"""The additive model, corrected by the sales around each parcel."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from valuation.core.price.inputs.examples import Examples
from valuation.core.price.inputs.schema import PLACE, YEAR, Schema
from valuation.core.price.regression.additive import Additive, Effects
from valuation.core.price.regression.kriging import LEARNING_SALES, NEIGHBOURS, Kriging, Sites
from valuation.core.price.regression.neighbours import Neighbours

# Without a location, a parcel's neighbours are the most alike of its neighbourhood.
NOWHERE_METRES, NEIGHBOURHOOD_METRES = 1e6, 1e3
# Among sales at one spot, such as a block's units, the latest and those of like age come first.
LIKENESS_METRES = 10
# Without locations, each month's sales would otherwise replace much of what counts as nearest.
RECENCY_WITHOUT_PLACES = 0.05
# A sale of another kind counts as so many times further away.
OTHER_KIND = 3
MAX_CODES = 3
STREET_SALES = 8
# How much a sale may count towards the value of its own parcel, in both stages together.
MAX_OWN_WEIGHT = 0.23


class Survey(NamedTuple):
    effects: Effects
    # What nearby sales add to the log price.
    correction: np.ndarray
    # Columns that describe the locality, whatever the parcel's size and quality.
    surroundings: np.ndarray


@dataclass
class Market:
    schema: Schema
    additive: Additive
    # The categories in which sharing a level makes two sales more alike.
    code_columns: list[int]
    parcels: np.ndarray
    kinds: np.ndarray
    # Each sale's log price without what its own building, lot, time and wear explain.
    land_levels: np.ndarray
    kriging: Kriging

    @classmethod
    def fit(cls, examples: Examples) -> tuple["Market", np.ndarray]:
        """The model, and each sale's residual from an additive fit without that sale."""
        schema, matrix = examples.schema, examples.matrix
        additive, residuals = Additive.fit(examples)
        effects, codes = additive.effects(matrix), _code_columns(schema)
        sites = _sites(schema, additive, codes, matrix, effects)
        market = cls(
            schema,
            additive,
            codes,
            examples.parcels,
            additive.kinds.of(matrix).astype("int8"),
            (effects.setting + residuals).astype("float32"),
            Kriging(sites, np.empty(0), np.empty(0)),
        )
        chosen = examples.sample(LEARNING_SALES)
        nearest = market._nearest(sites[chosen], market.kinds[chosen], examples.parcels[chosen])
        market.kriging = Kriging.fit(
            sites, residuals, chosen, nearest, max(MAX_OWN_WEIGHT - additive.leverage, 0)
        )
        return market, residuals

    def survey(self, matrix: np.ndarray, parcels: np.ndarray | None = None) -> Survey:
        """For training sales, `parcels` keeps each one out of its own neighbours."""
        effects, sold = self.additive.effects(matrix), self.kriging.sold
        sites = _sites(self.schema, self.additive, self.code_columns, matrix, effects)
        near = self._nearest(sites, self.additive.kinds.of(matrix), parcels)
        street, residuals = near[:, :STREET_SALES], self.kriging.residuals[near]
        distances = np.linalg.norm(sold.traits[street, :2] - sites.traits[:, None, :2], axis=2)
        ages = sold.traits[near, 3:].mean(axis=1)
        surroundings = [
            self.land_levels[street].mean(axis=1),
            self.land_levels[near].mean(axis=1),
            np.abs(residuals).mean(axis=1),
            distances.mean(axis=1),
            ages,
            sites.traits[:, 3:] - ages,
            sold.worth[near[:, : 2 * STREET_SALES]].mean(axis=1),
        ]
        return Survey(effects, self.kriging.corrections(sites, near), np.column_stack(surroundings))

    def _nearest(self, sites: Sites, kinds: np.ndarray, parcels: np.ndarray | None) -> np.ndarray:
        """The nearest sales, with those of the parcel's own kind preferred."""
        positions, everyone = self._positions(sites), self._searches[-1][1]
        found = everyone.nearest(positions, NEIGHBOURS, parcels)
        mixed = (self.kinds[found] != kinds[:, None]).any(axis=1)
        for kind in np.unique(kinds[mixed]):
            if kind not in self._searches:
                continue
            rows = np.flatnonzero(mixed & (kinds == kind))
            members, search = self._searches[kind]
            own = None if parcels is None else parcels[rows]
            alike = members[search.nearest(positions[rows], NEIGHBOURS, own)]
            both = np.hstack([alike, found[rows]])
            gaps = np.linalg.norm(everyone.positions[both] - positions[rows, None], axis=2)
            gaps[:, alike.shape[1] :] *= OTHER_KIND
            gaps[:, alike.shape[1] :][(found[rows, :, None] == alike[:, None]).any(axis=2)] = np.inf
            best = np.argsort(gaps, axis=1, kind="stable")[:, : found.shape[1]]
            found[rows] = np.take_along_axis(both, best, axis=1)
        return found

    def _positions(self, sites: Sites) -> np.ndarray:
        likeness = LIKENESS_METRES * sites.traits[:, 2:]
        if self.schema.origin is None:
            likeness[:, 0] *= RECENCY_WITHOUT_PLACES
        return np.column_stack([sites.traits[:, :2], likeness])

    @cached_property
    def _searches(self) -> dict[int, tuple[np.ndarray, Neighbours]]:
        """The rows of each kind's sales and a search among them. Kind -1 is all sales."""
        positions = self._positions(self.kriging.sold)
        members = {kind: np.flatnonzero(self.kinds == kind) for kind in np.unique(self.kinds)}
        return {
            kind: (rows, Neighbours(positions[rows], self.parcels[rows]))
            for kind, rows in (members | {-1: np.arange(len(positions))}).items()
            if kind < 0 or len(np.unique(self.parcels[rows])) > 1
        }


def _code_columns(schema: Schema) -> list[int]:
    """The class, the neighbourhood, and the longest lists, which name streets or styles."""
    free = [name for name in schema.categories if name not in schema.directions]
    free.sort(key=lambda name: (":" in name, -len(schema.categories[name])))
    return [schema.columns[name] for name in free[:MAX_CODES]]


def _sites(
    schema: Schema, additive: Additive, codes: list[int], matrix: np.ndarray, effects: Effects
) -> Sites:
    column = schema.columns.get("neighborhood")
    areas = np.zeros(len(matrix)) if column is None else np.nan_to_num(matrix[:, column], nan=-1)
    nowhere = NOWHERE_METRES + NEIGHBOURHOOD_METRES * areas
    traits = [np.where(np.isnan(matrix[:, PLACE]), nowhere[:, None], matrix[:, PLACE])]
    traits.append(matrix[:, YEAR] / max(np.ptp(additive.time.knots) / 3.5, 0.3))
    built = additive.spline(additive.built_column)
    if built and not built.direction:
        traits.append(built.standard(matrix))
    return Sites(
        np.column_stack(traits).astype("float32"),
        np.nan_to_num(matrix[:, codes], nan=-1).astype("int16"),
        np.column_stack([effects.building, effects.lot]).astype("float32"),
        additive.scatter[additive.kinds.of(matrix)].astype("float32"),
    )
