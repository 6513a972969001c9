"""Trains one price model on all sales, and tests and calibrates it in folds by parcel."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from parcels.core.folds import fold_numbers
from parcelsight.errors import NotEnoughDataError
from parcelsight.progress import stage
from parcelsight.summary import Summary
from valuation.core.buildings import is_bare
from valuation.core.frames import HeldOutSales, TrainingSales
from valuation.core.price.inputs.examples import Examples
from valuation.core.price.inputs.schema import Schema
from valuation.core.price.inputs.window import MIN_SALES
from valuation.core.price.learners.base import Learner
from valuation.core.price.model import PriceModel, Sold, without_wear
from valuation.core.price.stages.applicability import Applicability
from valuation.core.price.stages.ensemble import Ensemble, find_learner
from valuation.core.price.stages.index import PriceIndex
from valuation.core.price.stages.intervals import Intervals
from valuation.core.price.stages.pictures import (
    PicturedSales,
    PictureEffect,
    try_pictures,
    try_predicted_condition,
)
from valuation.core.price.stages.regressivity import RegressivityCorrection
from valuation.core.price.training.probing import (
    driver_sizes,
    typical_by_class,
    typical_parcel,
    usual_for_blanks,
)
from valuation.core.price.training.training_set import TrainingSet, to_examples

SAMPLE = 120
MAX_FOR_CHASING = 5_000
# Not the seed of the training: the folds set the corrections, which another seed must not move.
FOLD_SEED = 0
# The effect of selling before the building stood counts half at this many such sales.
UNBUILT_PRIOR_SALES = 3
_REPORTED = ["parcel", "id", "price", "longitude", "latitude", "property_class"]


@dataclass
class Trained:
    model: PriceModel
    # For each sale: `price`, its held-out `estimate`, whether `covered`, and each picture's effect.
    held_out: HeldOutSales
    pictures: Summary
    # The typical change in log price that each driver makes.
    importance: dict[str, float]
    # How far a sold parcel's value lies from its held-out estimate towards its own price.
    chasing: float


def train_price_model(training_set: TrainingSet, method: str, seed: int) -> Trained:
    learner = find_learner(method)
    training_set = training_set.pictured() if learner.takes_vectors else training_set
    built = training_set.where(~training_set.sales["unbuilt"])
    sales, (examples, evidence) = built.sales, _choose_examples(built, learner)
    schema, matrix, numbers = examples.schema, examples.matrix, _fold_numbers(sales["id"])
    ensemble = Ensemble.fit(method, examples, numbers, seed)

    with stage("Scoring on held-out sales"):
        uncorrected = ensemble.uncorrected(matrix, numbers)
        unworn = without_wear(ensemble, matrix, uncorrected)
        pictures: dict[str, PictureEffect] = {}
        if learner.is_stacked:
            pictures, found = _stack(ensemble, built, examples, uncorrected, numbers)
            evidence |= found
        effects = {
            kind: effect.log_effects(matrix, built.vectors[kind], unworn, numbers)
            for kind, effect in pictures.items()
        }
        estimates = ensemble.correct(uncorrected, matrix, numbers) + sum(effects.values())
        errors = examples.log_prices - estimates
        intervals, covered = Intervals.fit(schema, matrix, estimates, errors, numbers)

    ensemble, sample = ensemble.without_folds(), matrix[examples.sample(SAMPLE)]
    typical = typical_parcel(schema, ensemble, matrix, sample)
    importance = driver_sizes(schema, ensemble, sample, typical)
    read = list(training_set.vectors)[:1] if learner.takes_vectors else pictures
    model = PriceModel(
        schema,
        None,
        ensemble,
        encoders={kind: training_set.encoders[kind] for kind in read},
        pictures=pictures,
        intervals=intervals,
        support=Applicability.fit(schema, sales, matrix),
        blanks=usual_for_blanks(schema, matrix, is_bare(sales).to_numpy(), importance),
        index=PriceIndex.fit(examples, ensemble),
        sold=_sold(sales, examples, estimates, sum(effects.values(), np.zeros(len(sales)))),
        typical=typical,
        unbuilt_effect=0,
        wear_of_a=_usual_wear_of_a(schema, sales),
        typical_by_class=typical_by_class(examples, ensemble, SAMPLE),
    )
    model.unbuilt_effect = _unbuilt_effect(model, training_set.where(training_set.sales["unbuilt"]))
    held_out = sales.filter(_REPORTED).assign(
        estimate=np.exp(estimates), covered=covered, **effects
    )
    is_sampled = np.isin(np.arange(len(sales)), examples.sample(MAX_FOR_CHASING))
    chasing = _chasing(model, built.where(is_sampled), estimates[is_sampled])
    return Trained(model, held_out, evidence, importance, chasing)


def _chasing(model: PriceModel, sold: TrainingSet, held_out: np.ndarray) -> float:
    """The slope of what the whole model adds to the held-out log estimates, on their errors."""
    added = np.log(model.value(sold.sales, sold.vectors)[0]["price"]) - held_out
    errors = (np.log(sold.sales["price"]) - held_out)[added.notna()]
    return float((added * errors).sum() / max(errors @ errors, 1e-4))


def _choose_examples(built: TrainingSet, learner: type[Learner]) -> tuple[Examples, Summary]:
    """With predicted conditions only if they help, and the evidence on that."""
    examples = to_examples(built, learner.takes_vectors)
    has_predictions = not built.sales["wear"].equals(built.sales["given_wear"])
    if not (learner.is_stacked and has_predictions and len(examples.schema.groups()) > 1):
        return examples, {}
    given = to_examples(built, learner.takes_vectors, "given_wear")
    evidence = try_predicted_condition(examples, given)
    return examples if evidence["used"] else given, {"predicted_condition": evidence}


def _stack(
    ensemble: Ensemble,
    built: TrainingSet,
    examples: Examples,
    estimates: np.ndarray,
    folds: np.ndarray,
) -> tuple[dict[str, PictureEffect], Summary]:
    """Fits the pictures' effects, and then the regressivity correction, to held-out errors."""
    pictures, evidence, matrix = {}, {}, examples.matrix
    unworn = without_wear(ensemble, matrix, estimates)
    for kind, vectors in built.vectors.items():
        sales = PicturedSales(matrix, vectors, unworn, examples.log_prices - estimates, folds)
        effect, evidence[kind] = try_pictures(examples, sales)
        if effect:
            pictures[kind] = effect
            estimates = estimates + effect.log_effects(matrix, vectors, unworn, folds)
    ensemble.equity = RegressivityCorrection.fit(examples, estimates, folds)
    for effect in pictures.values():
        effect.stretch(ensemble.equity.slopes)
    return pictures, evidence


def _sold(
    sales: TrainingSales, examples: Examples, estimates: np.ndarray, by_pictures: np.ndarray
) -> Sold:
    dates, prices = sales["date"].to_numpy("datetime64[D]"), sales["price"].to_numpy()
    matrix = examples.matrix[:, : examples.schema.vector_columns.start]
    return Sold(
        sales["id"].tolist(), examples.parcels, dates, prices, estimates, matrix, by_pictures
    )


def _usual_wear_of_a(schema: Schema, sales: TrainingSales) -> float:
    """Infinite when the sales cannot show what condition A is worth."""
    good = sales.loc[sales[schema.wear_column] < 1, schema.wear_column]
    return good.quantile(0.5, interpolation="higher") if schema.has_wear and len(good) else np.inf


def _fold_numbers(ids: pd.Series) -> np.ndarray:
    if ids.nunique() < MIN_SALES // 2:
        raise NotEnoughDataError(
            f"The sales are of {ids.nunique()} parcels only, too few to learn from."
        )
    return fold_numbers(ids, FOLD_SEED)


def _unbuilt_effect(model: PriceModel, lots: TrainingSet) -> float:
    if lots.sales.empty:
        return 0
    shortfalls = np.log(
        lots.sales["price"] / model.value(lots.sales, lots.vectors)[0]["price"]
    ).dropna()
    return (
        min(float(shortfalls.median()), 0)
        * len(shortfalls)
        / (len(shortfalls) + UNBUILT_PRIOR_SALES)
        if len(shortfalls)
        else 0
    )
