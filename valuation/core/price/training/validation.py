"""Harder tests than folds by parcel: on later sales, by area, and in another jurisdiction."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.cluster.vq import vq

from parcels.core.controls import rbf_centres
from parcels.core.folds import FOLD_COUNT
from parcels.core.geometry import ground_metres
from parcelsight.errors import NotEnoughDataError
from parcelsight.summary import Summary
from valuation.core.price.inputs.window import MIN_SALES
from valuation.core.price.model import PriceModel
from valuation.core.price.stages.ensemble import Ensemble, find_learner
from valuation.core.price.training.fitting import train_price_model
from valuation.core.price.training.training_set import TrainingSet, to_examples
from valuation.core.ratio_study.statistics import accuracy

LATER_SHARE = 0.2
AREAS = 15
_OWN_CODES = ["neighborhood", "property_class"]


def score_model(model: PriceModel, training_set: TrainingSet) -> Summary:
    """Scores on sales that the model never saw, each valued at its own date."""
    valued, _ = model.value(
        training_set.sales, {kind: training_set.vectors[kind] for kind in model.encoders}
    )
    prices, known = training_set.sales["price"], valued["price"].notna()
    if not known.any():
        return {"sales": 0, "declined": len(valued), "reason": valued["price_reason"].mode()[0]}
    covered = prices.between(valued["price_low"], valued["price_high"])[known]
    return accuracy(valued["price"][known], prices[known], covered) | {
        "declined": int((~known).sum())
    }


def validate_on_later_sales(training_set: TrainingSet, method: str, seed: int) -> Summary:
    dates = training_set.sales["date"]
    later = dates > dates.quantile(1 - LATER_SHARE)
    if min(later.sum(), (~later).sum() / 3) < MIN_SALES / 3:
        raise NotEnoughDataError("Validation on later sales needs more dated sales.")
    model = train_price_model(training_set.where(~later), method, seed).model
    return {
        "from": dates[later].min().date().isoformat(),
        **score_model(model, training_set.where(later)),
    }


def validate_by_area(training_set: TrainingSet, method: str, seed: int) -> Summary:
    """Whole areas are held out, as if nothing had sold in them."""
    takes_vectors = find_learner(method).takes_vectors
    training_set = training_set.where(~training_set.sales["unbuilt"])
    training_set = training_set.pictured() if takes_vectors else training_set
    sales = training_set.sales
    if sales["longitude"].count() > len(sales) / 2:
        known = sales[["longitude", "latitude"]]
        longitude, latitude = known.fillna(known.median()).to_numpy().T
        places = ground_metres(longitude, latitude, latitude.mean())
        centres, _ = rbf_centres(places, MIN_SALES, AREAS)
        areas = vq(places, centres)[0] if len(centres) else np.zeros(len(sales), int)
    else:
        areas = pd.factorize(sales["neighborhood"], sort=True, use_na_sentinel=False)[0]
    folds = pd.Series(areas).groupby(sales["parcel"]).transform("first").to_numpy() % FOLD_COUNT
    if len(sales) - np.bincount(folds).max() < MIN_SALES:
        raise NotEnoughDataError(
            "Validation by area needs sales with locations, or in several neighbourhoods."
        )
    examples = to_examples(training_set, takes_vectors)
    estimates = np.exp(Ensemble.fit(method, examples, folds, seed).predict(examples.matrix, folds))
    return {"areas": len(np.unique(areas)), **accuracy(pd.Series(estimates), sales["price"])}


def validate_elsewhere(
    training_set: TrainingSet, other: TrainingSet, method: str, seed: int
) -> Summary:
    """Only what both jurisdictions record can travel: no location, and no market time."""
    unplaced = {"longitude": np.nan, "latitude": np.nan, "date": pd.NaT, "unbuilt": False}
    shared = other.sales.columns[other.sales.count() > 0].drop(_OWN_CODES, errors="ignore")
    local = training_set.sales.columns.difference(shared)
    kinds = [
        kind
        for kind, own in training_set.vectors.items()
        if kind in other.vectors and other.vectors[kind].shape[1] == own.shape[1]
    ]

    def portable(given: TrainingSet) -> TrainingSet:
        built = given.where(~given.sales["unbuilt"])
        blanks = built.sales.filter(local).iloc[:0].reindex(built.sales.index)
        sales = built.sales.assign(**dict(blanks) | unplaced)
        vectors = {kind: built.vectors[kind] for kind in kinds}
        return replace(training_set, sales=sales, vectors=vectors)

    model = train_price_model(portable(training_set), method, seed).model
    return score_model(model, portable(other)) | {"pictures_in_common": ", ".join(kinds) or "none"}
