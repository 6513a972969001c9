"""What pictures add to a price, learned from the errors that the other evidence leaves."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from parcels.core.folds import FOLD_COUNT, UNSEEN
from parcelsight.parallel import side_by_side, slices
from parcelsight.summary import Summary
from valuation.core.price.inputs.examples import Examples
from valuation.core.price.inputs.schema import WEAR, Schema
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
# Each of the two kinds of picture may take away at most this share of what an input adds.
MAX_FLATTENING = 0.45


class PicturedSales(NamedTuple):
    matrix: np.ndarray
    vectors: np.ndarray
    # Held-out log estimates without the effect of wear, and what the whole estimates missed.
    estimates: np.ndarray
    errors: np.ndarray
    folds: np.ndarray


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
    """Ridge regression on what a vector shows beyond the parcel's estimate and attributes.

    Inputs with a direction reach it only through the estimate, whose weight is bounded.
    """

    design: Design
    landmarks: NystromFeatures
    # A row for each fold, then one from all sales.
    vector_weights: np.ndarray
    term_weights: np.ndarray
    estimate_weights: np.ndarray | None = None
    hidden_columns: list[int] = field(default_factory=lambda: [WEAR])

    @classmethod
    def fit(cls, schema: Schema, sales: PicturedSales) -> "PictureEffect":
        matrix, vectors, estimates, errors, folds = sales
        hidden = [WEAR, *(schema.columns[name] for name in schema.directions)]
        design, middle = Design.fit(schema, _blanked(matrix, hidden)), estimates.mean()
        terms = np.column_stack([design.terms(_blanked(matrix, hidden)), estimates - middle])
        terms, landmarks = terms.astype("float32"), NystromFeatures.fit(vectors)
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
        estimate_weights = term_weights[:, -1].clip(-MAX_FLATTENING)
        term_weights[:, 0] -= vector_weights @ means + estimate_weights * middle
        return cls(
            design, landmarks, vector_weights, term_weights[:, :-1], estimate_weights, hidden
        )

    def stretch(self, slopes: np.ndarray) -> None:
        """Scales the effect as the regressivity correction scales the rest of the estimate."""
        self.vector_weights *= slopes[:, None]
        self.term_weights *= slopes[:, None]
        if self.estimate_weights is not None:
            self.estimate_weights *= slopes

    def log_effects(
        self, matrix: np.ndarray, vectors: np.ndarray, estimates: np.ndarray, folds: np.ndarray
    ) -> np.ndarray:
        """Zero for a parcel that has no picture. `estimates` are without the effect of wear."""
        effects, pictured = np.zeros(len(matrix)), np.flatnonzero(~np.isnan(vectors[:, 0]))

        def work_out(rows: np.ndarray) -> np.ndarray:
            # In the weights' precision: single would round differently from row to row.
            own = vectors[rows].astype(self.vector_weights.dtype)
            by_fold = self.landmarks.extend(own) @ self.vector_weights.T
            shown = _blanked(matrix[rows], self.hidden_columns)
            by_fold += sum(self.design.weighted(shown, self.term_weights.T[1:]))
            if self.estimate_weights is not None:
                by_fold += estimates[rows, None] * self.estimate_weights
            return (by_fold + self.term_weights[:, 0])[np.arange(len(rows)), folds[rows]]

        batches = [pictured[rows] for rows in slices(len(pictured), BATCH)]
        for rows, values in zip(batches, side_by_side(work_out, batches), strict=True):
            effects[rows] = values
        return effects


def try_pictures(examples: Examples, sales: PicturedSales) -> tuple[PictureEffect | None, Summary]:
    """The effect, only if it clearly improves held-out sales, and the evidence either way."""
    order = np.argsort(examples.draws, kind="stable")
    pictured = order[~np.isnan(sales.vectors[order, 0])][:MAX_PICTURED]
    if len(pictured) < MIN_PICTURED:
        verdict = f"Not used: {len(pictured)} sales have one, and {MIN_PICTURED} are needed."
        return None, {"used": False, "verdict": verdict, "sales": len(pictured)}
    sales = PicturedSales(*(array[pictured] for array in sales))
    effect = PictureEffect.fit(examples.schema, sales)
    added = effect.log_effects(sales.matrix, sales.vectors, sales.estimates, sales.folds)
    evidence = _compare(sales.errors, sales.errors - added)
    used = evidence["gain_percent_interval"][0] > 0
    verdict = (
        "They improve the price." if used else "Not used: they add nothing clear to the price."
    )
    return effect if used else None, {"used": used, "verdict": verdict, **evidence}


def try_predicted_condition(with_it: Examples, without: Examples) -> Summary:
    """Whether grades read from photos price better than the given grades alone.

    The additive model decides, as it gives errors on unseen sales without folds.
    """
    evidence = _compare(Additive.fit(without)[1], Additive.fit(with_it)[1])
    used = evidence["gain_percent"] > 0
    verdict = "It improves the price." if used else "Not used: it adds nothing to the price."
    return {"used": used, "verdict": verdict, **evidence}


def _compare(errors_without: np.ndarray, errors_with: np.ndarray) -> Summary:
    without, with_them = np.exp(-errors_without), np.exp(-errors_with)
    count, rng = min(len(without), MAX_PICTURED), np.random.default_rng(0)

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


def _blanked(matrix: np.ndarray, columns: list[int]) -> np.ndarray:
    blanked = matrix.copy()
    blanked[:, columns] = np.nan
    return blanked
