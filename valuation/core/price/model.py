"""A trained price model, and how it values parcels."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from parcels.core.folds import Folds
from valuation.core.buildings import is_bare, is_unbuilt
from valuation.core.frames import FeatureFrame
from valuation.core.price.inputs.schema import WEAR, Schema, decimal_years
from valuation.core.price.stages.applicability import Applicability
from valuation.core.price.stages.ensemble import Ensemble
from valuation.core.price.stages.index import PriceIndex
from valuation.core.price.stages.intervals import Intervals
from valuation.core.price.stages.pictures import PictureEffect

# Half the width of a 90% interval, in standard deviations.
Z90 = 1.645
# How far a market is taken to move in a year that no sale shows.
YEARLY_DRIFT = 0.05
Vectors = Mapping[str, np.ndarray]


@dataclass
class Sold:
    """The training sales, each with the log price that its fold gave it."""

    ids: list[str]
    parcels: np.ndarray
    dates: np.ndarray
    prices: np.ndarray
    estimates: np.ndarray
    matrix: np.ndarray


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
    folds: Folds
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

    def value(self, parcels: FeatureFrame, vectors: Vectors) -> tuple[pd.DataFrame, Inputs]:
        """`price`, its interval, `condition_cost` and `price_reason`, each at the row's `date`."""
        matrix = encode(self.schema, parcels, vectors)
        reasons = self.support.objections(self.schema, parcels, matrix)
        added_variance = self.blanks.fill(
            matrix, is_bare(parcels).to_numpy()
        ) + self.support.class_variance(parcels)
        folds = self.folds.of(parcels["parcel"])
        effects = [
            effect.log_effects(matrix, vectors[kind], folds)
            for kind, effect in self.pictures.items()
            if kind in vectors
        ]
        unbuilt = is_unbuilt(parcels).to_numpy() * self.unbuilt_effect
        inputs = Inputs(matrix, folds, np.sum([np.zeros(len(matrix)), *effects], axis=0), unbuilt)

        as_is = self.ensemble.predict(matrix, folds)
        log_prices = as_is + inputs.picture_effects
        drift = YEARLY_DRIFT * self.schema.years_unseen(decimal_years(parcels["date"]).to_numpy())
        doubt = Z90 * np.sqrt(added_variance + drift**2 + (unbuilt / 2) ** 2)
        below, above = (
            np.hypot(reach, doubt)
            for reach in self.intervals.reaches(self.schema, matrix, log_prices)
        )
        prices = np.exp(log_prices + unbuilt)
        figures = {
            "price": prices,
            "price_low": prices * np.exp(-below),
            "price_high": prices * np.exp(above),
            "condition_cost": prices * np.expm1(self._gain_in_condition_a(parcels, inputs, as_is)),
        }
        valued = pd.DataFrame(figures, parcels.index).round().mask(reasons.notna(), axis="index")
        return valued.assign(price_reason=reasons), inputs

    def _gain_in_condition_a(
        self, parcels: FeatureFrame, inputs: Inputs, as_is: np.ndarray
    ) -> np.ndarray:
        wear = parcels["wear"].to_numpy()
        gains = np.where(wear < 1, 0.0, np.nan)
        worn = (wear >= 1) & (self.wear_of_a < 1)
        mended = inputs.matrix[worn]
        mended[:, WEAR] = self.wear_of_a
        gains[worn] = (self.ensemble.predict(mended, inputs.folds[worn]) - as_is[worn]).clip(0)
        return gains


def encode(schema: Schema, parcels: FeatureFrame, vectors: Vectors) -> np.ndarray:
    return schema.encode(
        parcels, next(iter(vectors.values()), None) if schema.vector_width else None
    )
