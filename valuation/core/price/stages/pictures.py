"""What pictures add to a price, learned from the errors that the other evidence leaves."""

from dataclasses import dataclass

import numpy as np

from parcels.core.folds import FOLD_COUNT, UNSEEN
from parcelsight.parallel import side_by_side, slices
from parcelsight.summary import Summary
from valuation.core.price.inputs.schema import WEAR, Schema
from valuation.core.price.learners.base import Examples
from valuation.core.price.regression.additive import Additive
from valuation.core.price.regression.design import Design
from valuation.core.price.regression.ridge import best_penalty
from valuation.core.ratio_study.statistics import cod

MIN_PICTURED = 100
MAX_PICTURED = 50_000
PENALTIES = np.geomspace(0.1, 1000, 9)
MAX_LANDMARKS = 700
RESAMPLES = 400
BATCH = 4_000


@dataclass
class NystromFeatures:
    """Adds to a vector how like it is to each of some pictures, so that a line in it can bend."""

    means: np.ndarray
    spreads: np.ndarray
    chosen: np.ndarray

    @classmethod
    def fit(cls, vectors: np.ndarray) -> "NystromFeatures":
        means, spreads = _standard_scale(vectors)
        return cls(
            means, spreads, (vectors[: min(len(vectors) // 4, MAX_LANDMARKS)] - means) / spreads
        )

    def extend(self, vectors: np.ndarray) -> np.ndarray:
        scaled = (vectors - self.means) / self.spreads
        distances = (
            (scaled**2).sum(axis=1)[:, None]
            + (self.chosen**2).sum(axis=1)
            - 2 * scaled @ self.chosen.T
        )
        return np.hstack([vectors, np.exp(-distances)])


@dataclass
class PictureEffect:
    """Ridge regression on what a vector shows beyond the parcel's attributes and location."""

    design: Design
    landmarks: NystromFeatures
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
        terms, landmarks = design.terms(_unworn(matrix)), NystromFeatures.fit(vectors)
        surprise = np.vstack(
            [landmarks.extend(vectors[rows]) for rows in slices(len(terms), BATCH)]
        )
        means, spreads = _standard_scale(surprise)
        surprise -= means
        surprise /= spreads
        expected = np.linalg.solve((terms.T @ terms) + np.eye(terms.shape[1]), terms.T @ surprise)
        surprise -= terms @ expected.astype("float32")
        # No single odd sale may teach that some kind of picture is worth a fortune.
        limit = 4 * np.median(np.abs(errors))
        wanted = np.clip(errors, -limit, limit)
        grams, products = [], []
        for fold in range(FOLD_COUNT):
            own = surprise[folds == fold]
            grams.append((own.T @ own).astype("float64"))
            products.append(own.T @ wanted[folds == fold])
        weights = []
        for fold in [*range(FOLD_COUNT), UNSEEN]:
            seen = folds != fold
            gram, moments = (
                np.sum([part for n, part in enumerate(parts) if n != fold], axis=0)
                for parts in (grams, products)
            )
            penalty = best_penalty(
                gram, moments, wanted[seen] @ wanted[seen], seen.sum(), PENALTIES
            )
            weights.append(np.linalg.solve(gram + penalty * np.eye(len(moments)), moments))
        vector_weights, term_weights = np.array(weights) / spreads, -np.array(weights) @ expected.T
        term_weights[:, 0] -= vector_weights @ means
        return cls(
            design, landmarks, vector_weights.astype("float32"), term_weights.astype("float32")
        )

    def stretch(self, slopes: np.ndarray) -> None:
        """Scales the effect as the regressivity correction scales the rest of the estimate."""
        self.vector_weights *= slopes[:, None]
        self.term_weights *= slopes[:, None]

    def log_effects(self, matrix: np.ndarray, vectors: np.ndarray, folds: np.ndarray) -> np.ndarray:
        """Zero for a parcel that has no picture."""
        effects, pictured = np.zeros(len(matrix)), np.flatnonzero(~np.isnan(vectors[:, 0]))

        def work_out(rows: np.ndarray) -> np.ndarray:
            by_fold = self.landmarks.extend(vectors[rows]) @ self.vector_weights.T
            by_fold += sum(self.design.weighted(_unworn(matrix[rows]), self.term_weights.T[1:]))
            return (by_fold + self.term_weights[:, 0])[np.arange(len(rows)), folds[rows]]

        batches = [pictured[rows] for rows in slices(len(pictured), BATCH)]
        for rows, values in zip(batches, side_by_side(work_out, batches), strict=True):
            effects[rows] = values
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
    pictured = rng.permutation(np.flatnonzero(~np.isnan(vectors[:, 0])))[:MAX_PICTURED]
    if len(pictured) < MIN_PICTURED:
        verdict = f"Not used: {len(pictured)} sales have one, and {MIN_PICTURED} are needed."
        return None, {"used": False, "verdict": verdict, "sales": len(pictured)}
    matrix, vectors, errors, folds = (
        matrix[pictured],
        vectors[pictured],
        errors[pictured],
        folds[pictured],
    )
    effect = PictureEffect.fit(schema, matrix, vectors, errors, folds)
    evidence = _compare(errors, errors - effect.log_effects(matrix, vectors, folds), rng)
    used = evidence["gain_percent_interval"][0] > 0
    verdict = (
        "They improve the price." if used else "Not used: they add nothing clear to the price."
    )
    return effect if used else None, {"used": used, "verdict": verdict, **evidence}


def try_predicted_condition(with_it: Examples, without: Examples, seed: int) -> Summary:
    """Whether grades read from photos price better than the given grades alone.

    The additive model decides, as it gives errors on unseen sales without folds.
    """
    errors = (
        Additive.fit(each.schema, each.matrix, each.log_prices, seed)[1]
        for each in (without, with_it)
    )
    evidence = _compare(next(errors), next(errors), np.random.default_rng(seed))
    used = evidence["gain_percent"] > 0
    verdict = "It improves the price." if used else "Not used: it adds nothing to the price."
    return {"used": used, "verdict": verdict, **evidence}


def _compare(
    errors_without: np.ndarray, errors_with: np.ndarray, rng: np.random.Generator
) -> Summary:
    without, with_them = np.exp(-errors_without), np.exp(-errors_with)
    count = min(len(without), MAX_PICTURED)

    def gain(rows: np.ndarray | slice) -> float:
        return 100 * (1 - cod(with_them[rows]) / max(cod(without[rows]), 1e-9))

    gains = [gain(rng.integers(len(without), size=count)) for _ in range(RESAMPLES)]
    return {
        "sales": len(without),
        "cod_without": round(cod(without), 2),
        "cod_with": round(cod(with_them), 2),
        "gain_percent": round(gain(slice(None)), 2),
        "gain_percent_interval": np.percentile(gains, [2.5, 97.5]).round(2).tolist(),
    }


def _standard_scale(vectors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """What centres the vectors and gives them a length of about one."""
    return vectors.mean(axis=0), (vectors.std(axis=0) + 1e-6) * np.sqrt(
        vectors.shape[1], dtype="float32"
    )


def _unworn(matrix: np.ndarray) -> np.ndarray:
    """A grade must not reach the price through this model, where its direction is not fixed."""
    blanked = matrix.copy()
    blanked[:, WEAR] = np.nan
    return blanked
