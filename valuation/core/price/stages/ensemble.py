"""The learner that values parcels and, while it is being tested, one more for each fold."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from parcels.core.folds import FOLD_COUNT, UNSEEN
from parcelsight.errors import InputError
from parcelsight.model_file import dump_model, load_model
from parcelsight.parallel import side_by_side, slices
from parcelsight.progress import track
from valuation.core.price.inputs.examples import Examples
from valuation.core.price.inputs.schema import WEAR
from valuation.core.price.learners import LEARNERS
from valuation.core.price.learners.base import Learner
from valuation.core.price.release_0_3.blend import Blend as EarlierBlend
from valuation.core.price.stages.regressivity import RegressivityCorrection

BATCH = 4_000
LETTER_WEARS = (0.5, 1.5, 2.5)


@dataclass
class Ensemble:
    method: str
    # The last is fitted on all sales, and is the only one if there are no folds.
    stored: list[bytes]
    equity: RegressivityCorrection | None = None
    # Files without this field are of release 0.3.0, whose default learner was another.
    has_directions: bool = False

    @classmethod
    def fit(
        cls, method: str, examples: Examples, folds: np.ndarray | None, seed: int
    ) -> "Ensemble":
        learner = find_learner(method)

        def fit_without(fold: int) -> bytes:
            return dump_model(
                learner.fit(examples if folds is None else examples.where(folds != fold), seed)
            )

        numbers = [UNSEEN] if folds is None else [*range(FOLD_COUNT), UNSEEN]
        return cls(
            method,
            list(track(side_by_side(fit_without, numbers), f"Training {method}", len(numbers))),
            has_directions=True,
        )

    def without_folds(self) -> "Ensemble":
        return replace(self, stored=self.stored[UNSEEN:])

    def predict(self, matrix: np.ndarray, folds: np.ndarray | int = UNSEEN) -> np.ndarray:
        """Log prices, each from the learner that `folds` names."""
        return self.correct(self.uncorrected(matrix, folds), matrix, folds)

    def uncorrected(self, matrix: np.ndarray, folds: np.ndarray | int = UNSEEN) -> np.ndarray:
        folds = np.broadcast_to(folds, len(matrix))
        batches = [
            (self._learner(fold), rows[batch])
            for fold in np.unique(folds)
            for rows in [np.flatnonzero(folds == fold)]
            for batch in slices(len(rows), BATCH)
        ]
        result = np.empty(len(matrix))
        predictions = side_by_side(lambda batch: _predict(batch[0], matrix[batch[1]]), batches)
        for (_, rows), values in zip(batches, predictions, strict=True):
            result[rows] = values
        return result

    def correct(
        self, estimates: np.ndarray, matrix: np.ndarray, folds: np.ndarray | int = UNSEEN
    ) -> np.ndarray:
        return self.equity.correct(estimates, matrix, folds) if self.equity else estimates

    def wear_effects(self, matrix: np.ndarray) -> np.ndarray | None:
        """Before the correction for regressivity, and only if wear is a term of its own."""
        return self._learner(UNSEEN).wear_effects(matrix)

    def _learner(self, fold: int) -> Learner:
        if fold not in self._loaded:
            is_earlier = self.method == "default" and not self.has_directions
            kind = EarlierBlend if is_earlier else find_learner(self.method)
            self._loaded[fold] = load_model(self.stored[fold], kind)
        return self._loaded[fold]

    @cached_property
    def _loaded(self) -> dict[int, Learner]:
        return {}


def find_learner(method: str) -> type[Learner]:
    if method not in LEARNERS:
        raise InputError(f"There is no model {method!r}. Choose one of {', '.join(LEARNERS)}.")
    return LEARNERS[method]


def _predict(learner: Learner, matrix: np.ndarray) -> np.ndarray:
    graded = ~np.isnan(matrix[:, WEAR])
    if learner.is_monotone or not graded.any():
        return learner.predict(matrix)
    # The lowest price among this grade and the better ones cannot rise with wear.
    prices = []
    for wear in LETTER_WEARS:
        variant = matrix.copy()
        variant[graded, WEAR] = np.minimum(wear, matrix[graded, WEAR] // 1 + 0.5)
        prices.append(learner.predict(variant))
    return np.min(prices, axis=0)
