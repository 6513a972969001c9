"""Log price as a sum of one curve for each number and one premium for each category."""

from dataclasses import dataclass

import numpy as np

from parcelsight.parallel import slices
from valuation.core.price.inputs.schema import Schema
from valuation.core.price.regression.design import BATCH, Design
from valuation.core.price.regression.ridge import best_penalty

PENALTIES = np.geomspace(0.3, 300, 7)
MAX_SALES = 120_000
REWEIGHTINGS = 3


@dataclass
class Additive:
    design: Design
    constant: float
    weights: np.ndarray

    @classmethod
    def fit(
        cls, schema: Schema, matrix: np.ndarray, log_prices: np.ndarray, seed: int
    ) -> tuple["Additive", np.ndarray]:
        """The model, and each sale's residual from a fit without that sale.

        Ridge regression, reweighted against outliers. Wear's weights may not be negative.
        """
        chosen = np.sort(np.random.default_rng(seed).permutation(len(matrix))[:MAX_SALES])
        design = Design.fit(schema, matrix[chosen])
        terms = design.terms(matrix[chosen])
        is_wear = (
            np.arange(terms.shape[1]) >= terms.shape[1] - design.blocks(matrix[:1])[-1].shape[1]
        )
        means = np.append(0, terms[:, 1:].mean(axis=0)).astype("float32")
        terms -= means
        level = np.median(log_prices)
        response, trust = (
            (log_prices[chosen] - level).astype("float32"),
            np.ones(len(terms), "float32"),
        )
        batches = slices(len(terms), BATCH)
        for _ in range(REWEIGHTINGS):
            root = np.sqrt(trust)[:, None]
            gram = np.zeros((terms.shape[1], terms.shape[1]))
            for rows in batches:
                weighted = terms[rows] * root[rows]
                gram += weighted.T @ weighted
            moments = (terms.T @ (trust * response)).astype("float64")
            gram[np.diag_indices_from(gram)] += best_penalty(
                gram, moments, trust @ response**2, len(terms), PENALTIES
            )
            weights = _solve(gram, moments, is_wear)
            residuals = response - terms @ weights.astype("float32")
            trust = np.minimum(
                1, 2 * (np.median(np.abs(residuals)) + 1e-4) / (np.abs(residuals) + 1e-9)
            )
        inverse, leverage = np.linalg.inv(gram).astype("float32"), np.empty(len(terms), "float32")
        for rows in batches:
            weighted = terms[rows] * root[rows]
            leverage[rows] = ((weighted @ inverse) * weighted).sum(axis=1)
        model = cls(design, level + weights[0] - means @ weights, weights[1:])
        unseen = np.empty(len(matrix))
        unseen[chosen] = residuals / (1 - leverage.clip(0, 0.9))
        if len(others := np.setdiff1d(np.arange(len(matrix)), chosen)):
            unseen[others] = (
                log_prices[others] - model.constant - model.effects(matrix[others]).sum(axis=1)
            )
        return model, unseen

    def effects(self, matrix: np.ndarray) -> np.ndarray:
        """A column for each block of the design. With `constant`, they add up to the log price."""
        weights = self.weights.astype("float32")
        parts = (self.design.weighted(matrix[rows], weights) for rows in slices(len(matrix), BATCH))
        return np.vstack([np.column_stack(blocks) for blocks in parts])


def _solve(gram: np.ndarray, moments: np.ndarray, non_negative: np.ndarray) -> np.ndarray:
    free = np.ones(len(moments), bool)
    while True:
        weights = np.zeros(len(moments))
        weights[free] = np.linalg.solve(gram[np.ix_(free, free)], moments[free])
        wrong = non_negative & (weights < 0)
        if not wrong.any():
            return weights
        free &= ~wrong
