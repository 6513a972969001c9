"""Log price as a sum of one curve for each number and one premium for each category."""

from dataclasses import dataclass

import numpy as np

from valuation.core.price.design import Design
from valuation.core.price.ridge import best_penalty
from valuation.core.price.schema import Schema

PENALTIES = np.geomspace(0.3, 300, 7)
MOST_SALES = 120_000
REWEIGHTINGS = 3
BATCH = 20_000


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
        chosen = np.sort(np.random.default_rng(seed).permutation(len(matrix))[:MOST_SALES])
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
        for _ in range(REWEIGHTINGS):
            weighted = terms * np.sqrt(trust)[:, None]
            gram = (weighted.T @ weighted).astype("float64")
            moments = (terms.T @ (trust * response)).astype("float64")
            gram[np.diag_indices_from(gram)] += best_penalty(
                gram, moments, trust @ response**2, len(terms), PENALTIES
            )
            weights = _solve(gram, moments, is_wear)
            residuals = response - terms @ weights.astype("float32")
            trust = np.minimum(
                1, 2 * (np.median(np.abs(residuals)) + 1e-4) / (np.abs(residuals) + 1e-9)
            )
        leverage = ((weighted @ np.linalg.inv(gram).astype("float32")) * weighted).sum(axis=1)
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
        return np.vstack(
            [self._effects(matrix[n : n + BATCH]) for n in range(0, len(matrix), BATCH)]
        )

    def _effects(self, matrix: np.ndarray) -> np.ndarray:
        blocks = self.design.blocks(matrix)
        parts = np.split(
            self.weights.astype("float32"), np.cumsum([block.shape[1] for block in blocks])[:-1]
        )
        return np.column_stack([block @ part for block, part in zip(blocks, parts, strict=True)])


def _solve(gram: np.ndarray, moments: np.ndarray, non_negative: np.ndarray) -> np.ndarray:
    free = np.ones(len(moments), bool)
    while True:
        weights = np.zeros(len(moments))
        weights[free] = np.linalg.solve(gram[np.ix_(free, free)], moments[free])
        wrong = non_negative & (weights < 0)
        if not wrong.any():
            return weights
        free &= ~wrong
