"""Trains a grader in folds by building, and grades parcels with it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from condition.core.graders import GRADERS
from condition.core.scores import score_grades
from condition.core.splitting import buildings_of, split_by_building
from imagery.core.vectors import Pictures
from parcels.core.folds import FOLD_COUNT, UNSEEN, Folds
from parcels.core.roles import CONDITIONS
from parcelsight.errors import InputError, NotEnoughDataError
from parcelsight.model_file import dump_model, load_model
from parcelsight.parallel import side_by_side
from parcelsight.progress import track
from parcelsight.summary import Summary

FEWEST_BUILDINGS = FOLD_COUNT
# The share of graded photos that would themselves count as unlike the rest.
ODD_SHARE = 0.01


@dataclass
class ConditionModel:
    method: str
    folds: Folds
    # One for each fold, then the one fitted on every graded photo.
    graders: list[bytes]
    # The mean direction of the graded photos' vectors, and how far from it a photo may lie.
    usual_view: np.ndarray
    least_likeness: float

    def likelihoods(self, photos: Pictures) -> np.ndarray:
        """A photo of a building that helped to train is graded by the fold that never saw it."""
        own = pd.Series(self.folds.of(photos.shown["parcel"]))
        folds = own.groupby(buildings_of(photos.shown)).transform("max").to_numpy()
        result = np.empty((len(folds), len(CONDITIONS)))
        for fold in np.unique(folds):
            grader = load_model(self.graders[fold], GRADERS[self.method])
            result[folds == fold] = grader.likelihoods(photos.vectors[folds == fold])
        return result

    def grade_parcels(self, photos: Pictures) -> pd.DataFrame:
        """By parcel, `predicted_condition` and `predicted_score` from its latest photos.

        A photo unlike the graded ones, such as a room or a landscape, is passed over.
        """
        recent = photos.recent()
        recent = recent.where(
            pd.Series(_directions(recent) @ self.usual_view >= self.least_likeness)
        )
        means = (
            pd.DataFrame(self.likelihoods(recent), columns=CONDITIONS)
            .groupby(recent.shown["parcel"])
            .mean()
        )
        return pd.DataFrame(
            {
                "predicted_condition": means.idxmax(axis="columns").astype("str"),
                "predicted_score": means @ [0, 0.5, 1],
            }
        )


def learnable_grades(shown: pd.DataFrame) -> list[str]:
    """The grades that enough buildings have. Fewer than two leave nothing to learn."""
    counts = pd.Series(buildings_of(shown), shown.index).groupby(shown["grade"]).nunique()
    return [grade for grade in CONDITIONS if counts.get(grade, 0) >= FEWEST_BUILDINGS]


def train_grader(photos: Pictures, method: str, seed: int) -> tuple[ConditionModel, Summary]:
    """The model, and its scores on buildings that it never saw."""
    if method not in GRADERS:
        raise InputError(f"There is no method {method!r}. Choose one of {', '.join(GRADERS)}.")
    grades = learnable_grades(photos.shown)
    if len(grades) < 2:
        raise NotEnoughDataError(
            f"Grading needs photos of {FEWEST_BUILDINGS} buildings in each of two grades, and "
            f"{photos.shown['grade'].count()} photos have a grade. Give grades in the manifest of "
            "import_photos."
        )
    is_graded = photos.shown["grade"].isin(grades)
    graded, buildings = photos.where(is_graded), buildings_of(photos.shown)[is_graded]
    labels = pd.Index(CONDITIONS).get_indexer(graded.shown["grade"])
    numbers = split_by_building(labels, buildings, FOLD_COUNT, seed)

    def fit_without(fold: int) -> bytes:
        seen = numbers != fold
        return dump_model(
            GRADERS[method].fit(graded.vectors[seen], labels[seen], buildings[seen], seed)
        )

    fits = side_by_side(fit_without, [*range(FOLD_COUNT), UNSEEN])
    graders = list(track(fits, "Training the grader", FOLD_COUNT + 1))
    usual_view = _directions(graded).mean(axis=0)
    least_likeness = float(np.quantile(_directions(graded) @ usual_view, ODD_SHARE, method="lower"))
    model = ConditionModel(
        method,
        Folds.from_rows(graded.shown["parcel"], numbers),
        graders,
        usual_view,
        0.99 * least_likeness,
    )
    return model, score_grades(labels, model.likelihoods(graded).argmax(axis=1), buildings)


def _directions(photos: Pictures) -> np.ndarray:
    vectors = photos.vectors.astype("float32")
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
