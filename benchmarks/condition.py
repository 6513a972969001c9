"""The default grader on SoCal's model-labelled photos: with all labels, with 100 and with none.

Prompts and settings were chosen on one half of the photos. Each figure is given for all of them,
and for the other half alone. Intervals resample the buildings.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score

from benchmarks.datasets import socal_photo, socal_photos
from benchmarks.harness import show
from condition.core.grading import Graded, train_grader
from condition.core.questions import OFFERED_AT_ONCE, most_informative
from condition.core.readings import SUPPORT, as_labels
from condition.core.splitting import buildings_of, split_by_building
from condition.core.study import Study
from condition.core.weighing import chances_by_roll, likeliest, weigh
from imagery.core.encoders import DEFAULT_ENCODERS, find_encoder, settle_encoder
from imagery.core.encoding import encode_all
from imagery.core.vectors import STORED_TYPE, Pictures

REPEATS, FOLDS, RESAMPLES, LABELS, FEW_LABELS = 5, 5, 1000, 100, 60
Measure = Callable[[np.ndarray], float]


def encoded_photos() -> Pictures:
    shown = socal_photos()
    encoder = find_encoder(settle_encoder(DEFAULT_ENCODERS["photo"]))
    vectors = encode_all(encoder, [socal_photo(name) for name in shown["picture"]])
    return Pictures(shown, vectors.astype(STORED_TYPE))


def read_with(photos: Pictures, labelled: np.ndarray, seed: int = 0) -> pd.DataFrame:
    """Every photo's reading, from a model that was given the grades of the `labelled` alone."""
    shown = photos.shown.assign(grade=photos.shown["grade"].where(labelled))
    return train_grader(replace(photos, shown=shown), "default", True, seed).readings


def predicted(readings: pd.DataFrame) -> np.ndarray:
    return readings[SUPPORT].to_numpy().argmax(axis=1)


def balanced_accuracy(labels: np.ndarray, right: np.ndarray) -> Measure:
    return lambda rows: float(pd.Series(right[rows]).groupby(labels[rows]).mean().mean())


def with_interval(name: str, measure: Measure, rows: np.ndarray, strata: np.ndarray) -> dict:
    rng, groups = np.random.default_rng(0), [rows[strata[rows] == s] for s in set(strata[rows])]
    resampled = (
        measure(np.concatenate([rng.choice(group, len(group)) for group in groups]))
        for _ in range(RESAMPLES)
    )
    low, high = np.percentile(list(resampled), [2.5, 97.5])
    return {"measure": name, "photos": len(rows), "value": measure(rows), "low": low, "high": high}


def picked_by_the_screen(photos: Pictures, pool: np.ndarray) -> np.ndarray:
    """An offered photo that turns out to be ungradable uses up one of the answers."""
    study, asked = Study.of(photos, 0), np.zeros(len(pool), bool)
    known = study.labels
    is_accepted = (read_with(photos, asked)["refusal"] == "").to_numpy()
    for _ in range(LABELS // OFFERED_AT_ONCE):
        study.labels = np.where(asked, known, -1)
        asked[most_informative(study, pool & is_accepted & ~asked, OFFERED_AT_ONCE)] = True
    return asked


def right_with_few_labels(photos: Pictures, by_screen: bool) -> np.ndarray:
    labels = photos.shown["label"].to_numpy()
    right = np.zeros(len(labels))
    for seed in range(REPEATS):
        folds = split_by_building(labels, buildings_of(photos.shown), FOLDS, seed)
        for held in (folds == fold for fold in range(FOLDS)):
            at_random = np.random.default_rng(seed).choice(np.flatnonzero(~held), LABELS, False)
            asked = np.isin(np.arange(len(labels)), at_random)
            asked = picked_by_the_screen(photos, ~held) if by_screen else asked
            right[held] += (predicted(read_with(photos, asked, seed)) == labels)[held] / REPEATS
    return right


def trained_on(photos: Pictures, count: int, seed: int) -> tuple[pd.DataFrame, Graded]:
    """The photos with the grades of so many drawn at random, and a grader trained on them."""
    labelled = np.random.default_rng(seed).permutation(len(photos.shown)) < count
    shown = photos.shown.assign(grade=photos.shown["grade"].where(labelled))
    return shown, train_grader(replace(photos, shown=shown), "default", True, seed)


def conditions_with(shown: pd.DataFrame, graded: Graded, roll: np.ndarray) -> np.ndarray:
    """Each photo's `condition` as a label, beside a roll of these grades. -1 is no grade."""
    recorded = pd.Series(np.array([*"ABC", None])[roll], dtype="str")
    checked = shown.assign(recorded=recorded)
    chances = chances_by_roll(graded.model.shares(graded.labels), checked)
    support = graded.readings[SUPPORT].to_numpy()
    likely = weigh(support, recorded, pd.Series(0, shown.index), chances)
    is_read = graded.readings["refusal"] == ""
    return as_labels(likeliest(likely, recorded).where(is_read).fillna(recorded))


def rolls_for(labels: np.ndarray, seed: int) -> dict[str, np.ndarray]:
    """Generated rolls. Where one is wrong it says B, or for a B it says A or C."""
    rng = np.random.default_rng(seed)
    wrong = np.where(labels == 1, rng.choice([0, 2], len(labels), p=[0.8, 0.2]), 1)
    is_wrong = rng.random(len(labels)) < np.where(labels == 1, 0.05, 0.4)
    return {
        "no roll": np.full(len(labels), -1),
        "a roll of B alone": np.ones(len(labels), int),
        "a roll that misses 40% of A and C": np.where(is_wrong, wrong, labels),
    }


def ruling_measures(photos: Pictures) -> list[tuple[str, Measure, np.ndarray]]:
    """How `condition` fares. Labelled photos are read by the folds that never saw them."""
    labels, measures = photos.shown["label"].to_numpy(), []
    for count in (len(labels), FEW_LABELS):
        trained = [trained_on(photos, count, seed) for seed in range(REPEATS)]
        for name in rolls_for(labels, 0):
            rolls = np.array([rolls_for(labels, seed)[name] for seed in range(REPEATS)])
            found = np.array(
                [conditions_with(*trained[seed], roll) for seed, roll in enumerate(rolls)]
            )
            shares = {
                "C's that are C": (labels == 2, found == 2),
                "C's found": (found == 2, np.broadcast_to(labels == 2, found.shape)),
                "right grades overruled": (found != rolls, rolls == labels),
            }
            title = f"{name}, {'all' if count > FEW_LABELS else count} labels"
            measures += [
                (f"{title}: {what}", partial(_share, hits & among, among), labels >= 0)
                for what, (hits, among) in shares.items()
                if (among & (labels >= 0)).any()
            ]
    return measures


def _share(hits: np.ndarray, among: np.ndarray, rows: np.ndarray) -> float:
    return hits[:, rows].sum() / max(among[:, rows].sum(), 1)


def report(photos: Pictures) -> None:
    labels, everything = photos.shown["label"].to_numpy(), np.ones(len(photos.shown), bool)
    graded, unaided = labels >= 0, read_with(photos, ~everything)
    score, refused = unaided["score"].to_numpy(), (unaided["refusal"] != "").to_numpy()
    runs = np.array([predicted(read_with(photos, everything, seed)) for seed in range(REPEATS)])
    accuracies = {
        "all labels": (runs == labels).mean(axis=0),
        f"{LABELS} labels in the screen's order": right_with_few_labels(photos, True),
        f"{LABELS} labels at random": right_with_few_labels(photos, False),
        "no labels": predicted(unaided) == labels,
    }
    measures: list[tuple[str, Measure, np.ndarray]] = [
        *(
            (f"balanced accuracy, {name}", balanced_accuracy(labels, right), graded)
            for name, right in accuracies.items()
        ),
        ("AUC for C, no labels", lambda r: roc_auc_score(labels[r] == 2, score[r]), graded),
        ("AUC for A, no labels", lambda r: roc_auc_score(labels[r] == 0, -score[r]), graded),
        ("ungradable photos refused", lambda r: refused[r].mean(), ~graded),
        ("gradable photos refused", lambda r: refused[r].mean(), graded),
        (
            "predicted C that are C, all labels",
            lambda r: ((runs[:, r] == 2) & (labels[r] == 2)).sum() / (runs[:, r] == 2).sum(),
            graded,
        ),
    ]
    measures += ruling_measures(photos)
    halves = {"All photos": everything, "The untouched half": photos.shown["untouched"].to_numpy()}
    for title, part in halves.items():
        show(
            f"{title}, model-labelled",
            [with_interval(n, m, np.flatnonzero(rows & part), labels) for n, m, rows in measures],
        )


if __name__ == "__main__":
    report(encoded_photos())
