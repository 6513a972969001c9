"""Harder tests than folds by parcel, and the published comparison of all models on one split."""

import numpy as np
import pandas as pd
from scipy.cluster.vq import vq

from parcels.core.controls import spread_bumps
from parcels.core.folds import FOLD_COUNT, random_share
from parcels.core.geometry import ground_metres
from parcelsight.errors import NotEnoughDataError
from parcelsight.summary import Summary
from valuation.core.price.ensemble import Ensemble, find_learner
from valuation.core.price.learners import LEARNERS
from valuation.core.price.lesson import Lesson, to_examples
from valuation.core.price.model import PriceModel, encode
from valuation.core.price.training import train_price_model
from valuation.core.price.window import FEWEST_SALES
from valuation.core.ratios import accuracy, cod

LATER_SHARE = 0.2
AREAS = 15
# The published split is 90/5/5.
PARTS = {"train": (0, 0.9), "dev": (0.9, 0.95), "test": (0.95, 1)}
ENOUGH_TO_COMPARE = 100


def score_model(model: PriceModel, lesson: Lesson) -> Summary:
    """Scores on sales that the model never saw, each valued at its own date."""
    valued, _ = model.value(lesson.sales, {kind: lesson.vectors[kind] for kind in model.encoders})
    prices, known = lesson.sales["price"], valued["price"].notna()
    if not known.any():
        return {"sales": 0, "declined": len(valued), "reason": valued["price_reason"].mode()[0]}
    covered = prices.between(valued["price_low"], valued["price_high"])[known]
    return accuracy(valued["price"][known], prices[known], covered) | {
        "declined": int((~known).sum())
    }


def validate_on_later_sales(lesson: Lesson, method: str, seed: int) -> Summary:
    dates = lesson.sales["date"]
    later = dates > dates.quantile(1 - LATER_SHARE)
    if min(later.sum(), (~later).sum() / 3) < FEWEST_SALES / 3:
        raise NotEnoughDataError("Validation on later sales needs more dated sales.")
    model = train_price_model(lesson.where(~later), method, seed).model
    return {
        "from": dates[later].min().date().isoformat(),
        **score_model(model, lesson.where(later)),
    }


def validate_by_area(lesson: Lesson, method: str, seed: int) -> Summary:
    """Whole areas are held out, as if nothing had sold in them."""
    takes_vectors = find_learner(method).takes_vectors
    lesson = lesson.where(~lesson.sales["unbuilt"])
    lesson = lesson.pictured() if takes_vectors else lesson
    sales = lesson.sales
    if sales["longitude"].count() > len(sales) / 2:
        latitude = sales["latitude"].fillna(sales["latitude"].median()).to_numpy()
        places = ground_metres(
            sales["longitude"].fillna(sales["longitude"].median()).to_numpy(),
            latitude,
            latitude.mean(),
        )
        centres, _ = spread_bumps(places, FEWEST_SALES, AREAS)
        areas = vq(places, centres)[0] if len(centres) else np.zeros(len(sales), int)
    else:
        areas = pd.factorize(sales["neighborhood"], sort=True, use_na_sentinel=False)[0]
    folds = pd.Series(areas).groupby(sales["parcel"]).transform("first").to_numpy() % FOLD_COUNT
    if len(sales) - np.bincount(folds).max() < FEWEST_SALES:
        raise NotEnoughDataError(
            "Validation by area needs sales with locations, or in several neighbourhoods."
        )
    examples = to_examples(lesson, takes_vectors)
    estimates = np.exp(Ensemble.fit(method, examples, folds, seed).predict(examples.matrix, folds))
    return {"areas": len(np.unique(areas)), **accuracy(pd.Series(estimates), sales["price"])}


def validate_elsewhere(lesson: Lesson, other: Lesson, method: str, seed: int) -> Summary:
    """Only what both jurisdictions record can travel: no location, and no market time."""
    unplaced = {"longitude": np.nan, "latitude": np.nan, "date": pd.NaT, "unbuilt": False}
    names = [
        n
        for n in lesson.sales
        if n in ("neighborhood", "property_class")
        or n not in other.sales
        or other.sales[n].isna().all()
    ]
    kinds = [
        kind
        for kind, own in lesson.vectors.items()
        if kind in other.vectors and other.vectors[kind].shape[1] == own.shape[1]
    ]

    def portable(given: Lesson) -> Lesson:
        built = given.where(~given.sales["unbuilt"])
        blanks = {
            name: built.sales[name].iloc[:0].reindex(built.sales.index)
            for name in names
            if name in built.sales
        }
        sales = built.sales.assign(**blanks | unplaced)
        return Lesson(
            sales, {kind: built.vectors[kind] for kind in kinds}, lesson.encoders, lesson.left_out
        )

    model = train_price_model(portable(lesson), method, seed).model
    return score_model(model, portable(other)) | {"pictures_in_common": ", ".join(kinds) or "none"}


def compare_models(lesson: Lesson, published: Lesson, seed: int) -> Summary:
    """The paper's table. `published` has the same sales with the published encoder's vectors.

    MSE is that of the standardised price, as in the paper.
    """
    keep = ~lesson.sales["unbuilt"].to_numpy()
    pictured = (
        ~np.isnan(next(iter(published.vectors.values()))[:, 0]) if published.vectors else ~keep
    )
    has_pictures = (keep & pictured).sum() >= ENOUGH_TO_COMPARE and bool(published.vectors)
    keep = keep & pictured if has_pictures else keep
    if keep.sum() < ENOUGH_TO_COMPARE:
        raise NotEnoughDataError(f"Comparing models needs {ENOUGH_TO_COMPARE} sales.")
    lesson, published = lesson.where(keep), published.where(keep)
    prices, share = lesson.sales["price"].to_numpy(), random_share(lesson.sales["id"], seed + 1)
    parts = {name: (share >= low) & (share < high) for name, (low, high) in PARTS.items()}
    if min(rows.sum() for rows in parts.values()) < 2:
        raise NotEnoughDataError("Too few parcels have sold to fill a 90/5/5 split.")

    table, skipped = [], {}
    for method, learner in LEARNERS.items():
        try:
            if learner.takes_vectors and not has_pictures:
                raise NotEnoughDataError(f"It needs {ENOUGH_TO_COMPARE} sales with pictures.")
            estimates = _estimates(
                published if learner.takes_vectors else lesson, parts["train"], method, seed
            )
        except NotEnoughDataError as error:
            skipped[method] = str(error)
            continue
        errors = {name: np.mean((estimates - prices)[rows] ** 2) for name, rows in parts.items()}
        table.append(
            {"model": method}
            | {
                f"{name}_r2": round(1 - errors[name] / max(prices[rows].var(), 1), 3)
                for name, rows in parts.items()
            }
            | {
                f"{name}_mse": round(errors[name] / max(prices[parts["train"]].var(), 1), 3)
                for name in parts
            }
            | {"test_cod": round(cod((estimates / prices)[parts["test"]]), 2)}
        )
    return {
        "sales": {name: int(rows.sum()) for name, rows in parts.items()},
        "models": table,
        "skipped": skipped,
    }


def _estimates(lesson: Lesson, training: np.ndarray, method: str, seed: int) -> np.ndarray:
    learner = find_learner(method)
    if learner.is_stacked:
        trained = train_price_model(lesson.where(training), method, seed).model
        _, inputs = trained.value(lesson.sales, lesson.vectors)
        return np.exp(
            trained.ensemble.predict(inputs.matrix, inputs.folds) + inputs.picture_effects
        )
    examples = to_examples(lesson.where(training), learner.takes_vectors)
    ensemble = Ensemble.fit(method, examples, None, seed)
    return np.exp(ensemble.predict(encode(examples.schema, lesson.sales, lesson.vectors)))
