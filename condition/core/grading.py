"""Trains a grader of vectors in folds by building."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from condition.core.graders import GRADERS
from condition.core.model import ConditionModel, directions
from condition.core.outlier_filter import OutlierFilter
from condition.core.readings import SUPPORT, UNKNOWN
from condition.core.scores import beats_guessing, score_grades
from condition.core.splitting import split_by_building, without_near_duplicates
from condition.core.study import MIN_BUILDINGS, Study
from imagery.core.vectors import Pictures
from parcels.core.folds import FOLD_COUNT, UNSEEN, Folds
from parcels.core.roles import CONDITIONS
from parcelsight.errors import NotEnoughDataError
from parcelsight.model_file import dump_model
from parcelsight.parallel import side_by_side
from parcelsight.progress import track
from parcelsight.summary import Summary

# The share of graded photos that would themselves count as unlike the rest.
ODD_SHARE = 0.01
# A photo refused by this much teaches nothing, whatever grade it was given.
CLEARLY_REFUSED = 1.5
MAX_RECORDED = 5000
FROM_PHOTOS, FROM_ROLL, FROM_TEXT = "the photos' grades", "the roll's grades", "text prompts"


@dataclass
class Graded:
    """A trained model. `readings` and `labels` have a row for each photo that it was given."""

    model: ConditionModel
    readings: pd.DataFrame
    # What the readings were scored against, where the model never saw the building.
    labels: np.ndarray
    scores: Summary | None
    learned_from: str
    # What the report's galleries show: photos, or boxes in them, with a share for each letter.
    judged: pd.DataFrame
    # The method's own figures for the report.
    details: Summary


def train_grader(photos: Pictures, method: str, reads_text: bool, seed: int) -> Graded:
    """`shown` gives each photo a `grade`, and may give the `recorded` one and an `age`."""
    model, distinct = ConditionModel(method), without_near_duplicates(photos.shown)
    usable, is_graded = distinct, photos.shown["grade"].notna().to_numpy()
    if reads_text:
        model.gate = OutlierFilter.from_text().eased_for(photos.vectors[is_graded & distinct])
        usable = distinct & (model.gate.excess(photos.vectors) <= is_graded * CLEARLY_REFUSED)
    # The space of an office whose photos are all refused must still be something.
    kept = usable if usable.any() else distinct
    whole = Study.of(photos, seed)
    study, parcels = _only(whole, kept, usable), photos.shown["parcel"][kept]

    if not GRADERS[method].starts_from_text:
        require_labels(study)
    elif not _roll_is_visible(study, method):
        study.recorded = np.full_like(study.recorded, UNKNOWN)
    numbers, model.graders = _fit_folds(study, method)
    model.folds = Folds.from_rows(parcels[numbers != UNSEEN], numbers[numbers != UNSEEN])
    if not reads_text:
        graded = directions(study.vectors[study.best_labels != UNKNOWN])
        model.usual_view = graded.mean(axis=0)
        least = np.quantile(graded @ model.usual_view, ODD_SHARE, method="lower")
        model.least_likeness = 0.99 * float(least)

    readings, labels = model.read(photos), np.full(len(usable), UNKNOWN)
    labels[kept] = study.best_labels
    return Graded(
        model,
        readings,
        labels,
        score_readings(readings, labels, whole.buildings),
        source_of_labels(study),
        photos.shown[["picture"]].join(readings[SUPPORT].set_axis(CONDITIONS, axis="columns")),
        {"age_from_photos": study.space.age_scores if GRADERS[method].starts_from_text else None},
    )


def require_labels(study: Study) -> None:
    if (study.best_labels == UNKNOWN).all():
        raise NotEnoughDataError(
            f"This method needs photos of {MIN_BUILDINGS} buildings in each of two grades, and "
            f"{(study.labels != UNKNOWN).sum()} photos have a grade. Grade some on the Grading "
            "page, or use the default method, which needs none."
        )


def source_of_labels(study: Study) -> str:
    if study.has_own_labels:
        return FROM_PHOTOS
    if (study.best_labels != UNKNOWN).any():
        return FROM_ROLL
    count = (study.labels != UNKNOWN).sum()
    return FROM_TEXT + f" and {count} photos' grades" * bool(count)


def score_readings(
    readings: pd.DataFrame, labels: np.ndarray, buildings: np.ndarray
) -> Summary | None:
    known = labels != UNKNOWN
    predicted = readings[SUPPORT].to_numpy()[known].argmax(axis=1)
    return score_grades(labels[known], predicted, buildings[known]) if known.any() else None


def _only(study: Study, kept: np.ndarray, teaches: np.ndarray) -> Study:
    """What is fit to learn from. A county's roll has far more grades than a grader needs."""
    order = np.random.default_rng(study.seed).permutation(len(kept))
    recorded = np.where(teaches, study.recorded, UNKNOWN)
    recorded[order[recorded[order] != UNKNOWN][MAX_RECORDED:]] = UNKNOWN
    labels = np.where(teaches, study.labels, UNKNOWN)
    # A list of the run-down houses alone would teach that every house is one.
    if len(set(labels) - {UNKNOWN}) < 2:
        labels[:] = UNKNOWN
    columns = (study.vectors, labels, recorded, study.ages, study.buildings)
    return Study(*(column[kept] for column in columns), study.seed)  # type: ignore[call-arg]


def _roll_is_visible(study: Study, method: str) -> bool:
    """Whether the roll's grades can be told from the photos at all. Many rolls' cannot."""
    roll = replace(study, labels=np.full_like(study.labels, UNKNOWN))
    labels = roll.best_labels
    if (labels == UNKNOWN).all():
        return False
    roll.space = study.space
    numbers, graders = _fit_folds(roll, method)
    trial, predicted = ConditionModel(method, graders=graders), np.zeros(len(labels), int)
    for fold in range(FOLD_COUNT):
        grader, held = trial.grader(fold), numbers == fold
        predicted[held] = grader.support(grader.probabilities(study.vectors[held])).argmax(axis=1)
    known = labels != UNKNOWN
    return beats_guessing(score_grades(labels[known], predicted[known], study.buildings[known]))


def _fit_folds(study: Study, method: str) -> tuple[np.ndarray, list[bytes]]:
    """Each photo's fold, and the graders. A building without a label is in no fold."""
    # The photos' own grades rank above the roll's, so that they are the ones spread evenly.
    strata = np.where(study.labels == UNKNOWN, study.recorded, study.labels + 3)
    taught = np.isin(study.buildings, study.buildings[strata != UNKNOWN])
    numbers = np.full(len(strata), UNSEEN)
    numbers[taught] = split_by_building(
        strata[taught], study.buildings[taught], FOLD_COUNT, study.seed
    )
    seen = [*(numbers != fold for fold in range(FOLD_COUNT)), np.ones(len(numbers), bool)]
    fit = partial(GRADERS[method].fit, study)
    # The last is fitted first and alone, so that the others find the study's space ready.
    whole, fits = fit(seen.pop()), track(side_by_side(fit, seen), "Training the grader", len(seen))
    return numbers, [dump_model(grader) for grader in (*fits, whole)]
