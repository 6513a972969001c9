"""A jurisdiction's stored way of grading."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from scipy.special import expit

from condition.core.aerial import AerialGrader
from condition.core.graders import GRADERS, Grader
from condition.core.graders.ordinal import OrdinalGrader
from condition.core.outlier_filter import OutlierFilter
from condition.core.readings import UNFAMILIAR, UNKNOWN, as_readings
from condition.core.splitting import buildings_of
from condition.core.weighing import USUAL_SHARES
from imagery.core.frames import PictureFrame
from imagery.core.vectors import Pictures
from parcels.core.folds import Folds
from parcels.core.roles import CONDITIONS
from parcelsight.model_file import load_model


@dataclass
class ConditionModel:
    method: str
    folds: Folds = field(default_factory=lambda: Folds(np.empty(0, "int64"), np.empty(0, "int8")))
    # One for each fold, then the one fitted on every graded photo. The published method has one.
    graders: list[bytes] = field(default_factory=list)
    # For an encoder that reads no text: the mean direction of the graded photos' vectors, and
    # how far from it a photo may lie.
    usual_view: np.ndarray | None = None
    least_likeness: float = 0
    gate: OutlierFilter | None = None
    aerial: AerialGrader | None = None

    def read(self, photos: Pictures) -> pd.DataFrame:
        """A reading of each photo, with its probabilities under the grades' letters."""
        folds = self.folds_of(photos.shown)
        probabilities, support = np.empty((2, len(folds), len(CONDITIONS)))
        for fold in np.unique(folds):
            grader, rows = self.grader(fold), folds == fold
            probabilities[rows] = grader.probabilities(photos.vectors[rows])
            support[rows] = grader.support(probabilities[rows])
        readings = as_readings(support, self._refusals(photos.vectors))
        readings[list(CONDITIONS)] = probabilities
        return readings.assign(fold=folds)

    def folds_of(self, shown: PictureFrame) -> np.ndarray:
        """A photo of a building that helped to train is graded by the fold that never saw it."""
        own = pd.Series(self.folds.of(shown["parcel"]))
        return own.groupby(buildings_of(shown)).transform("max").to_numpy()

    def grader(self, fold: int) -> Grader:
        return load_model(self.graders[fold], GRADERS[self.method])

    def shares(self, labels: np.ndarray) -> np.ndarray:
        """How common each grade is. The default grader has read that off all photos."""
        if self.method == "default":
            return load_model(self.graders[-1], OrdinalGrader).shares
        counts = np.bincount(labels[labels != UNKNOWN], minlength=len(CONDITIONS)) + USUAL_SHARES
        return counts / counts.sum()

    def pull_of_regions(self, regions: np.ndarray, fold: int) -> np.ndarray:
        """How hard each region pulls towards A (down to −1) or towards C (up to 1).

        Regions colour one another, so most of the pull goes to those that stand out, and that
        show some of the building.
        """
        grader = self.grader(fold)
        support = grader.support(grader.probabilities(regions)).clip(1e-12)
        leaning, worse = support[:, 2] - support[:, 0], np.log(support[:, 2] / support[:, 0])
        standing_out = expit(np.sign(leaning) * (worse - worse.mean()) / (worse.std() + 1e-6) * 2)
        return leaning * standing_out * (expit(-2 * self.gate.excess(regions)) if self.gate else 1)

    def _refusals(self, vectors: np.ndarray) -> np.ndarray:
        if self.gate:
            return self.gate.refusals(vectors)
        return np.where(directions(vectors) @ self.usual_view < self.least_likeness, UNFAMILIAR, "")


def directions(vectors: np.ndarray) -> np.ndarray:
    vectors = vectors.astype("float32")
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
