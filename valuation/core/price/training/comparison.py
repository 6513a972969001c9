"""The published comparison of all models on one split."""

import numpy as np

from parcels.core.folds import random_share
from parcelsight.errors import NotEnoughDataError
from parcelsight.summary import Summary
from valuation.core.price.learners import LEARNERS
from valuation.core.price.model import encode
from valuation.core.price.stages.ensemble import Ensemble, find_learner
from valuation.core.price.training.fitting import train_price_model
from valuation.core.price.training.training_set import TrainingSet, to_examples
from valuation.core.ratio_study.statistics import cod

# The published split is 90/5/5.
PARTS = {"train": (0, 0.9), "dev": (0.9, 0.95), "test": (0.95, 1)}
ENOUGH_TO_COMPARE = 100


def compare_models(training_set: TrainingSet, published: TrainingSet, seed: int) -> Summary:
    """The paper's table. `published` has the same sales with the published encoder's vectors."""
    keep = ~training_set.sales["unbuilt"].to_numpy()
    vectors = next(iter(published.vectors.values()), np.full((len(keep), 1), np.nan))
    pictured = ~np.isnan(vectors[:, 0])
    has_pictures = (keep & pictured).sum() >= ENOUGH_TO_COMPARE
    keep = keep & pictured if has_pictures else keep
    if keep.sum() < ENOUGH_TO_COMPARE:
        raise NotEnoughDataError(f"Comparing models needs {ENOUGH_TO_COMPARE} sales.")
    training_set, published = training_set.where(keep), published.where(keep)
    prices, share = (
        training_set.sales["price"].to_numpy(),
        random_share(training_set.sales["id"], seed + 1),
    )
    parts = {name: (share >= low) & (share < high) for name, (low, high) in PARTS.items()}
    if min(rows.sum() for rows in parts.values()) < 2:
        raise NotEnoughDataError("Too few parcels have sold to fill a 90/5/5 split.")

    table, skipped = [], {}
    for method, learner in LEARNERS.items():
        try:
            if learner.takes_vectors and not has_pictures:
                raise NotEnoughDataError(f"It needs {ENOUGH_TO_COMPARE} sales with pictures.")
            estimates = _estimates(
                published if learner.takes_vectors else training_set, parts["train"], method, seed
            )
        except NotEnoughDataError as error:
            skipped[method] = str(error)
        else:
            table.append({"model": method, **_scores(estimates, prices, parts)})
    return {
        "sales": {name: int(rows.sum()) for name, rows in parts.items()},
        "models": table,
        "skipped": skipped,
    }


def _scores(estimates: np.ndarray, prices: np.ndarray, parts: dict[str, np.ndarray]) -> Summary:
    """MSE is that of the standardised price, as in the paper."""
    errors = {name: np.mean((estimates - prices)[rows] ** 2) for name, rows in parts.items()}
    spreads = {name: max(prices[rows].var(), 1) for name, rows in parts.items()}
    return {
        **{f"{name}_r2": round(1 - errors[name] / spreads[name], 3) for name in parts},
        **{f"{name}_mse": round(errors[name] / spreads["train"], 3) for name in parts},
        "test_cod": round(cod((estimates / prices)[parts["test"]]), 2),
    }


def _estimates(
    training_set: TrainingSet, training: np.ndarray, method: str, seed: int
) -> np.ndarray:
    learner = find_learner(method)
    if learner.is_stacked:
        trained = train_price_model(training_set.where(training), method, seed).model
        _, inputs = trained.value(training_set.sales, training_set.vectors)
        return np.exp(trained.ensemble.predict(inputs.matrix) + inputs.picture_effects)
    examples = to_examples(training_set.where(training), learner.takes_vectors)
    ensemble = Ensemble.fit(method, examples, None, seed)
    return np.exp(
        ensemble.predict(encode(examples.schema, training_set.sales, training_set.vectors))
    )
