"""The classic baselines: least squares on log price, without and with the neighbours' prices."""

import warnings
from dataclasses import dataclass
from typing import Self

import numpy as np

from parcelsight.errors import NotEnoughDataError
from valuation.core.price.inputs.examples import Examples
from valuation.core.price.inputs.schema import PLACE, WEAR, YEAR
from valuation.core.price.learners.base import Learner
from valuation.core.price.regression.design import Curve
from valuation.core.price.regression.neighbours import Neighbours

MIN_PER_DUMMY = 10
LAG_NEIGHBOURS = 10


@dataclass
class StraightTerms:
    """A constant, a straight line for each number, and a dummy for each common level."""

    curves: list[Curve]
    dummies: list[tuple[int, float]]

    @classmethod
    def fit(cls, examples: Examples) -> "StraightTerms":
        schema, matrix, dummies = examples.schema, examples.matrix, []
        for column in schema.category_columns:
            levels, counts = np.unique(matrix[:, column], return_counts=True)
            dummies += [
                (column, float(level)) for level in levels[(counts >= MIN_PER_DUMMY) & (levels > 0)]
            ]
        return cls(
            [
                Curve.fit(column, matrix[:, column], 0)
                for column in (*PLACE, YEAR, WEAR, *schema.number_columns)
            ],
            dummies,
        )

    def of(self, matrix: np.ndarray) -> np.ndarray:
        dummies = [matrix[:, column] == level for column, level in self.dummies]
        return np.column_stack(
            [np.ones(len(matrix)), *(curve.terms(matrix) for curve in self.curves), *dummies]
        )


@dataclass
class Hedonic(Learner):
    terms: StraightTerms
    weights: np.ndarray

    @classmethod
    def fit(cls, examples: Examples, seed: int) -> Self:
        terms = StraightTerms.fit(examples)
        return cls(terms, _least_squares(examples.log_prices, terms.of(examples.matrix)))

    def predict(self, matrix: np.ndarray) -> np.ndarray:
        return self.terms.of(matrix) @ self.weights


@dataclass
class SpatialAutoregression(Learner):
    """Log price = ρ × the neighbours' mean + a hedonic part, by two-stage least squares."""

    terms: StraightTerms
    weights: np.ndarray
    neighbours: Neighbours
    log_prices: np.ndarray

    @classmethod
    def fit(cls, examples: Examples, seed: int) -> Self:
        if examples.schema.origin is None:
            raise NotEnoughDataError(
                "The spatial autoregressive model needs sales with a location."
            )
        terms, places = StraightTerms.fit(examples), np.nan_to_num(examples.matrix[:, PLACE])
        neighbours = Neighbours(places, examples.parcels)
        nearest = neighbours.nearest(places, LAG_NEIGHBOURS, examples.parcels)
        own = terms.of(examples.matrix)
        # The neighbours' prices depend on this one's, so their attributes stand in for them.
        instruments = np.hstack([own, sum(own[rows] for rows in nearest.T) / nearest.shape[1]])
        lag = instruments @ _least_squares(examples.log_prices[nearest].mean(axis=1), instruments)
        return cls(
            terms,
            _least_squares(examples.log_prices, np.column_stack([lag, own])),
            neighbours,
            examples.log_prices,
        )

    def predict(self, matrix: np.ndarray) -> np.ndarray:
        nearest = self.neighbours.nearest(np.nan_to_num(matrix[:, PLACE]), LAG_NEIGHBOURS)
        return (
            np.column_stack([self.log_prices[nearest].mean(axis=1), self.terms.of(matrix)])
            @ self.weights
        )


def _least_squares(response: np.ndarray, columns: np.ndarray) -> np.ndarray:
    from statsmodels.regression.linear_model import OLS
    from statsmodels.tools.sm_exceptions import SingularMatrixWarning

    # Rolls repeat themselves, as with a total and its parts. Any split predicts alike.
    warnings.filterwarnings("ignore", category=SingularMatrixWarning)
    return OLS(response, columns, hasconst=True).fit().params
