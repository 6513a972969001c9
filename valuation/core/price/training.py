"""Trains a price model in folds by parcel, and scores it on the folds' held-out sales."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from parcels.core.folds import FOLD_COUNT, Folds, random_share
from parcelsight.errors import NotEnoughDataError
from parcelsight.progress import stage
from parcelsight.summary import Summary
from valuation.core.buildings import is_bare
from valuation.core.price.ensemble import Ensemble, find_learner
from valuation.core.price.equity import Equity
from valuation.core.price.index import PriceIndex
from valuation.core.price.intervals import Intervals
from valuation.core.price.learners.base import Examples
from valuation.core.price.model import Blanks, PriceModel, Sold, Vectors, encode
from valuation.core.price.pictures import PictureEffect, try_pictures, try_predicted_condition
from valuation.core.price.schema import WEAR, YEAR, Schema
from valuation.core.price.support import FEWEST_ALIKE, Support
from valuation.core.price.window import FEWEST_SALES

SAMPLE = 120
# The effect of selling before the building stood counts half at this many such sales.
UNBUILT_PRIOR_SALES = 3


@dataclass(frozen=True)
class Lesson:
    """Sales with their `wear` and whether they are `unbuilt`, and what may be learned from them."""

    sales: pd.DataFrame
    vectors: Vectors = field(default_factory=dict)
    encoders: Mapping[str, str] = field(default_factory=dict)
    left_out: Mapping[str, str] = field(default_factory=dict)
    labels: Mapping[str, str] = field(default_factory=dict)

    def where(self, keep: pd.Series | np.ndarray) -> "Lesson":
        vectors = {kind: values[np.asarray(keep)] for kind, values in self.vectors.items()}
        return Lesson(
            self.sales[keep].reset_index(drop=True),
            vectors,
            self.encoders,
            self.left_out,
            self.labels,
        )

    def pictured(self) -> "Lesson":
        """The sales with the first kind of picture, which a network of images learns from."""
        lesson = (
            self.where(~np.isnan(next(iter(self.vectors.values()))[:, 0])) if self.vectors else None
        )
        if lesson is None or len(lesson.sales) < FEWEST_SALES:
            raise NotEnoughDataError(
                f"This model needs {FEWEST_SALES} sales with an aerial chip or a photo."
            )
        return lesson


@dataclass
class Trained:
    model: PriceModel
    # For each sale: `price`, its held-out `estimate`, whether `covered`, and each picture's effect.
    held_out: pd.DataFrame
    pictures: Summary
    # The typical change in log price that each driver makes.
    importance: dict[str, float]


def train_price_model(lesson: Lesson, method: str, seed: int) -> Trained:
    learner = find_learner(method)
    lesson = lesson.pictured() if learner.takes_vectors else lesson
    lots, built = lesson.where(lesson.sales["unbuilt"]), lesson.where(~lesson.sales["unbuilt"])
    sales, examples = built.sales, to_examples(built, learner.takes_vectors)
    evidence: Summary = {}
    if (
        learner.is_stacked
        and not sales["wear"].equals(sales["given_wear"])
        and len(examples.schema.groups()) > 1
    ):
        given = to_examples(built, learner.takes_vectors, "given_wear")
        evidence["predicted_condition"] = try_predicted_condition(examples, given, seed)
        examples = examples if evidence["predicted_condition"]["used"] else given
    schema, matrix = examples.schema, examples.matrix
    numbers = _fold_numbers(sales["id"], seed)
    folds = Folds.from_rows(sales["parcel"], numbers)
    ensemble = Ensemble.fit(method, examples, numbers, seed)

    with stage("Scoring on held-out sales"):
        estimates = ensemble.predict(matrix, numbers)
        if learner.is_stacked:
            ensemble.equity = Equity.fit(estimates, examples.log_prices, numbers)
            estimates = ensemble.equity.correct(estimates, numbers)
        held_out = sales[
            [
                "parcel",
                "id",
                "date",
                "price",
                "longitude",
                "latitude",
                "property_class",
                "neighborhood",
            ]
        ].copy()
        pictures: dict[str, PictureEffect] = {}
        for kind, vectors in built.vectors.items() if learner.is_stacked else ():
            effect, evidence[kind] = try_pictures(
                schema, matrix, vectors, examples.log_prices - estimates, numbers, seed
            )
            if effect:
                pictures[kind], held_out[kind] = (
                    effect,
                    effect.log_effects(matrix, vectors, numbers),
                )
                estimates += held_out[kind].to_numpy()
        intervals, covered = Intervals.fit(
            schema, matrix, estimates, examples.log_prices - estimates, numbers, seed
        )

        sample = matrix[np.random.default_rng(seed).permutation(len(matrix))[:SAMPLE]]
        typical = _typical_parcel(schema, ensemble, matrix, sample)
        importance = _importance(schema, ensemble, sample, typical)
        blanks = _blanks(schema, matrix, is_bare(sales).to_numpy(), importance)
        read = list(lesson.vectors)[:1] if learner.takes_vectors else pictures
        good = sales.loc[sales[schema.wear_column] < 1, schema.wear_column]
        model = PriceModel(
            schema,
            folds,
            ensemble,
            encoders={kind: lesson.encoders[kind] for kind in read},
            pictures=pictures,
            intervals=intervals,
            support=Support.fit(schema, sales, matrix),
            blanks=blanks,
            index=PriceIndex.fit(schema, ensemble, matrix, seed),
            sold=Sold(
                sales["id"].tolist(),
                examples.parcels,
                sales["date"].to_numpy("datetime64[D]"),
                sales["price"].to_numpy(),
                estimates,
                matrix[:, : schema.vector_columns.start],
            ),
            typical=typical,
            unbuilt_effect=0,
            wear_of_a=good.quantile(0.5, interpolation="higher")
            if schema.has_wear and len(good)
            else np.inf,
        )
        model.unbuilt_effect = _unbuilt_effect(model, lots)
    return Trained(
        model, held_out.assign(estimate=np.exp(estimates), covered=covered), evidence, importance
    )


def to_examples(lesson: Lesson, takes_vectors: bool, wear_column: str = "wear") -> Examples:
    sales = lesson.sales
    schema = Schema.fit(sales, lesson.left_out, lesson.labels, wear_column)
    if takes_vectors:
        schema.vector_width = next(iter(lesson.vectors.values())).shape[1]
    if not schema.groups() and not lesson.vectors:
        raise NotEnoughDataError(
            "The sales have no attributes, location or pictures to learn prices from. Import the "
            "roll too."
        )
    matrix = encode(schema, sales, lesson.vectors)
    return Examples(
        schema, matrix, np.log(sales["price"].to_numpy()), sales["parcel"].to_numpy("int64")
    )


def _fold_numbers(ids: pd.Series, seed: int) -> np.ndarray:
    if ids.nunique() < FEWEST_SALES // 2:
        raise NotEnoughDataError(
            f"The sales are of {ids.nunique()} parcels only, too few to learn from."
        )
    return (random_share(ids, seed) * FOLD_COUNT).astype(int)


def _typical_parcel(
    schema: Schema, ensemble: Ensemble, matrix: np.ndarray, sample: np.ndarray
) -> np.ndarray:
    columns = pd.DataFrame(matrix)
    typical = columns.quantile(0.5, interpolation="lower").where(columns.count() >= len(matrix) / 2)
    for column in schema.category_columns:
        typical[column] = columns[column].value_counts(dropna=False).idxmax()
    typical[YEAR] = 0
    candidates = np.tile(typical.to_numpy("float32"), (len(sample), 1))
    location = schema.groups().get("location", [])
    candidates[:, location] = sample[:, location]
    return candidates[np.argsort(ensemble.predict(candidates), kind="stable")[len(candidates) // 2]]


def _importance(
    schema: Schema, ensemble: Ensemble, sample: np.ndarray, typical: np.ndarray
) -> dict[str, float]:
    groups = schema.groups()
    variants = np.tile(sample, (len(groups) + 1, 1, 1))
    for variant, columns in zip(variants[1:], groups.values(), strict=True):
        variant[:, columns] = typical[columns]
    prices = ensemble.predict(variants.reshape(-1, sample.shape[1])).reshape(len(variants), -1)
    return dict(
        zip(groups, np.sqrt(((prices[1:] - prices[0]) ** 2).mean(axis=1)).tolist(), strict=True)
    )


def _blanks(
    schema: Schema, matrix: np.ndarray, bare: np.ndarray, importance: dict[str, float]
) -> Blanks:
    built = matrix if bare.all() else matrix[~bare]
    effects = {
        column: importance[name] / np.sqrt(len(columns))
        for name, columns in schema.groups().items()
        for column in columns
        if np.isnan(built[:, column]).sum() < FEWEST_ALIKE
    }
    columns = list(effects)
    # An unknown place or level has a meaning of its own to the learners: no premium.
    usual = np.where(
        np.isin(columns, [WEAR, *schema.number_columns]),
        np.nanmedian(built[:, columns], axis=0),
        np.nan,
    )
    only_built = np.isnan(matrix[bare][:, columns]).any(axis=0)
    return Blanks(columns, only_built, usual, np.array(list(effects.values())))


def _unbuilt_effect(model: PriceModel, lots: Lesson) -> float:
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
