"""A trained price model, and how it values parcels."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from parcels.core.folds import UNSEEN, Folds
from valuation.core.buildings import is_bare, is_unbuilt
from valuation.core.frames import FeatureFrame
from valuation.core.price.inputs.schema import WEAR, YEAR, Schema, decimal_years
from valuation.core.price.stages.applicability import Applicability
from valuation.core.price.stages.ensemble import Ensemble
from valuation.core.price.stages.index import PriceIndex
from valuation.core.price.stages.intervals import Z90, Intervals
from valuation.core.price.stages.pictures import PictureEffect

# How far a market is taken to move in a year that no sale shows.
YEARLY_DRIFT = 0.05
Vectors = Mapping[str, np.ndarray]


@dataclass
class Sold:
    """The training sales, each with its log estimate by the fold that never saw it."""

    ids: list[str]
    parcels: np.ndarray
    dates: np.ndarray
    prices: np.ndarray
    estimates: np.ndarray
    matrix: np.ndarray
    picture_effects: np.ndarray | None = None


@dataclass
class Blanks:
    """Columns that the buildings sold had. A blank gets the usual value and a wider interval."""

    columns: list[int]
    # Which of them the bare lots sold lacked.
    only_built: np.ndarray
    usual: np.ndarray
    # How much the log price typically moves when each is replaced by its usual value.
    effects: np.ndarray

    def missing(self, matrix: np.ndarray, bare: np.ndarray) -> np.ndarray:
        return np.isnan(matrix[:, self.columns]) & ~(bare[:, None] & self.only_built)

    def fill(self, matrix: np.ndarray, bare: np.ndarray) -> np.ndarray:
        """Fills the matrix, and returns the variance that this adds to each row."""
        missing = self.missing(matrix, bare)
        matrix[:, self.columns] = np.where(missing, self.usual, matrix[:, self.columns])
        return missing @ self.effects**2


@dataclass
class Inputs:
    """All that decides the prices of some parcels. A run keeps it, to explain them later."""

    matrix: np.ndarray
    folds: np.ndarray
    picture_effects: np.ndarray
    unbuilt_effects: np.ndarray

    def to_bytes(self) -> list[bytes]:
        rows = np.column_stack(
            [self.folds, self.picture_effects, self.unbuilt_effects, self.matrix]
        )
        return [row.tobytes() for row in rows.astype("<f4")]

    @classmethod
    def from_bytes(cls, row: bytes) -> "Inputs":
        values = np.frombuffer(row, "<f4")[None]
        return cls(values[:, 3:].copy(), values[:, 0].astype(int), values[:, 1], values[:, 2])


@dataclass
class PriceModel:
    schema: Schema
    # Only in models of release 0.3.0, which valued a sold parcel by the fold that never saw it.
    folds: Folds | None
    ensemble: Ensemble
    # The kinds of picture that the model reads, each with its encoder.
    encoders: dict[str, str]
    pictures: dict[str, PictureEffect]
    intervals: Intervals
    support: Applicability
    blanks: Blanks
    index: PriceIndex
    sold: Sold
    # The parcel that drivers start from.
    typical: np.ndarray
    # The log of what a lot fetched before its building stood, over what it would with it.
    unbuilt_effect: float
    wear_of_a: float
    # By the position of each class among the schema's levels, its own typical parcel.
    typical_by_class: dict[int, np.ndarray] = field(default_factory=dict)

    def typical_for(self, row: np.ndarray) -> np.ndarray:
        """The typical parcel of an encoded parcel's class, at the same date."""
        column = self.schema.columns.get("property_class")
        level = -1 if column is None or np.isnan(row[column]) else int(row[column])
        typical = self.typical_by_class.get(level, self.typical).copy()
        typical[YEAR] = row[YEAR]
        return typical

    def value(self, parcels: FeatureFrame, vectors: Vectors) -> tuple[pd.DataFrame, Inputs]:
        """`price`, its interval, `condition_cost` and `price_reason`, each at the row's `date`.

        `ungraded_price` is what the parcel would get with no condition on record.
        """
        matrix = encode(self.schema, parcels, vectors)
        reasons = self.support.objections(self.schema, parcels, matrix)
        graded, bare = ~np.isnan(matrix[:, WEAR]), is_bare(parcels).to_numpy()
        added_variance = self.blanks.fill(matrix, bare) + self.support.class_variance(parcels)
        folds = self.folds.of(parcels["parcel"]) if self.folds else np.full(len(matrix), UNSEEN)
        uncorrected = self.ensemble.uncorrected(matrix, folds)
        unworn = without_wear(self.ensemble, matrix, uncorrected) if self.pictures else uncorrected
        effects = [
            effect.log_effects(matrix, vectors[kind], unworn, folds)
            for kind, effect in self.pictures.items()
            if kind in vectors
        ]
        unbuilt = is_unbuilt(parcels).to_numpy() * self.unbuilt_effect
        inputs = Inputs(matrix, folds, np.sum([np.zeros(len(matrix)), *effects], axis=0), unbuilt)

        as_is = self.ensemble.correct(uncorrected, matrix, folds)
        log_prices = as_is + inputs.picture_effects
        drift = YEARLY_DRIFT * self.schema.years_unseen(decimal_years(parcels["date"]).to_numpy())
        doubt = Z90 * np.sqrt(added_variance + drift**2 + (unbuilt / 2) ** 2)
        below, above = (
            np.hypot(reach, doubt)
            for reach in self.intervals.reaches(self.schema, matrix, log_prices)
        )
        prices = np.exp(log_prices + unbuilt)
        ungraded, without_grade = matrix[graded], np.zeros(len(matrix))
        ungraded[:, WEAR] = np.nan
        self.blanks.fill(ungraded, bare[graded])
        without_grade[graded] = self._gain(inputs, uncorrected, graded, ungraded)
        figures = {
            "price": prices,
            "ungraded_price": prices * np.exp(without_grade),
            "price_low": prices * np.exp(-below),
            "price_high": prices * np.exp(above),
            "condition_cost": prices
            * np.expm1(self._gain_in_condition_a(parcels, inputs, uncorrected)),
        }
        valued = pd.DataFrame(figures, parcels.index).round().mask(reasons.notna(), axis="index")
        return valued.assign(price_reason=reasons), inputs

    def _gain_in_condition_a(
        self, parcels: FeatureFrame, inputs: Inputs, uncorrected: np.ndarray
    ) -> np.ndarray:
        wear = parcels["wear"].to_numpy()
        gains = np.where(wear < 1, 0.0, np.nan)
        worn = (wear >= 1) & (self.wear_of_a < 1)
        mended = inputs.matrix[worn]
        mended[:, WEAR] = self.wear_of_a
        gains[worn] = self._gain(inputs, uncorrected, worn, mended).clip(0)
        return gains

    def _gain(
        self, inputs: Inputs, uncorrected: np.ndarray, rows: np.ndarray, regraded: np.ndarray
    ) -> np.ndarray:
        """What the log prices of some rows gain with another wear, as `regraded` has it."""
        matrix, folds, before = inputs.matrix[rows], inputs.folds[rows], uncorrected[rows]
        if (effects := self.ensemble.wear_effects(regraded)) is None:
            after = self.ensemble.uncorrected(regraded, folds)
        else:
            after = without_wear(self.ensemble, matrix, before) + effects
        after, before = (self.ensemble.correct(each, matrix, folds) for each in (after, before))
        return after - before


def without_wear(ensemble: Ensemble, matrix: np.ndarray, uncorrected: np.ndarray) -> np.ndarray:
    effects = ensemble.wear_effects(matrix)
    return uncorrected if effects is None else uncorrected - effects


def encode(schema: Schema, parcels: FeatureFrame, vectors: Vectors) -> np.ndarray:
    return schema.encode(
        parcels, next(iter(vectors.values()), None) if schema.vector_width else None
    )
