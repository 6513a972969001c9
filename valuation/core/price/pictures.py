"""What pictures add to a price, learned from the errors that the other evidence leaves."""

from dataclasses import dataclass

import numpy as np

from parcels.core.folds import FOLD_COUNT, UNSEEN
from parcelsight.summary import Summary
from valuation.core.price.design import Design
from valuation.core.price.ridge import best_penalty
from valuation.core.price.schema import WEAR, Schema
from valuation.core.ratios import cod

FEWEST_PICTURED = 100
MOST_PICTURED = 50_000
PENALTIES = np.geomspace(0.1, 1000, 9)
RESAMPLES = 400
BATCH = 20_000


@dataclass
class PictureEffect:
    """Ridge regression on what a vector shows beyond the parcel's attributes and location."""

    design: Design
    # A row for each fold, then one from all sales.
    vector_weights: np.ndarray
    term_weights: np.ndarray

    @classmethod
    def fit(
        cls,
        schema: Schema,
        matrix: np.ndarray,
        vectors: np.ndarray,
        errors: np.ndarray,
        folds: np.ndarray,
    ) -> "PictureEffect":
        design = Design.fit(schema, _unworn(matrix))
        terms, means = design.terms(_unworn(matrix)), vectors.mean(axis=0)
        spreads = (vectors.std(axis=0) + 1e-6) * np.sqrt(vectors.shape[1], dtype="float32")
        scaled = (vectors - means) / spreads
        expected = np.linalg.solve((terms.T @ terms) + np.eye(terms.shape[1]), terms.T @ scaled)
        surprise = scaled - terms @ expected.astype("float32")
        # No single odd sale may teach that some kind of picture is worth a fortune.
        limit = 4 * np.median(np.abs(errors))
        wanted = np.clip(errors, -limit, limit)
        grams = [
            (surprise[folds == fold].T @ surprise[folds == fold]).astype("float64")
            for fold in range(FOLD_COUNT)
        ]
        weights = []
        for fold in [*range(FOLD_COUNT), UNSEEN]:
            seen = folds != fold
            gram, moments = (
                sum(g for n, g in enumerate(grams) if n != fold),
                surprise[seen].T @ wanted[seen],
            )
            penalty = best_penalty(
                np.asarray(gram), moments, wanted[seen] @ wanted[seen], seen.sum(), PENALTIES
            )
            weights.append(np.linalg.solve(gram + penalty * np.eye(len(moments)), moments))
        vector_weights, term_weights = np.array(weights) / spreads, -np.array(weights) @ expected.T
        term_weights[:, 0] -= vector_weights @ means
        return cls(design, vector_weights.astype("float32"), term_weights.astype("float32"))

    def log_effects(self, matrix: np.ndarray, vectors: np.ndarray, folds: np.ndarray) -> np.ndarray:
        """Zero for a parcel that has no picture."""
        effects, pictured = np.zeros(len(matrix)), np.flatnonzero(~np.isnan(vectors[:, 0]))
        for rows in (pictured[start : start + BATCH] for start in range(0, len(pictured), BATCH)):
            by_fold = (
                vectors[rows] @ self.vector_weights.T
                + self.design.terms(_unworn(matrix[rows])) @ self.term_weights.T
            )
            effects[rows] = by_fold[np.arange(len(rows)), folds[rows]]
        return effects


def try_pictures(
    schema: Schema,
    matrix: np.ndarray,
    vectors: np.ndarray,
    errors: np.ndarray,
    folds: np.ndarray,
    seed: int,
) -> tuple[PictureEffect | None, Summary]:
    """The effect, only if it clearly improves held-out sales, and the evidence either way."""
    rng = np.random.default_rng(seed)
    pictured = rng.permutation(np.flatnonzero(~np.isnan(vectors[:, 0])))[:MOST_PICTURED]
    if len(pictured) < FEWEST_PICTURED:
        verdict = f"Not used: {len(pictured)} sales have one, and {FEWEST_PICTURED} are needed."
        return None, {"used": False, "verdict": verdict, "sales": len(pictured)}
    matrix, vectors, errors, folds = (
        matrix[pictured],
        vectors[pictured],
        errors[pictured],
        folds[pictured],
    )
    effect = PictureEffect.fit(schema, matrix, vectors, errors, folds)
    without, with_pictures = (
        np.exp(-errors),
        np.exp(effect.log_effects(matrix, vectors, folds) - errors),
    )

    def gain(rows: np.ndarray | slice) -> float:
        return 100 * (1 - cod(with_pictures[rows]) / max(cod(without[rows]), 1e-9))

    gains = [gain(rng.integers(len(errors), size=len(errors))) for _ in range(RESAMPLES)]
    low, high = np.percentile(gains, [2.5, 97.5])
    used = bool(low > 0)
    evidence = {
        "used": used,
        "verdict": "They improve the price."
        if used
        else "Not used: they add nothing clear to the price.",
        "sales": len(errors),
        "cod_without": round(cod(without), 2),
        "cod_with": round(cod(with_pictures), 2),
        "gain_percent": round(gain(slice(None)), 2),
        "gain_percent_interval": [round(low, 2), round(high, 2)],
    }
    return effect if used else None, evidence


def _unworn(matrix: np.ndarray) -> np.ndarray:
    """A grade must not reach the price through this model, where its direction is not fixed."""
    blanked = matrix.copy()
    blanked[:, WEAR] = np.nan
    return blanked
