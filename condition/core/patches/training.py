"""Trains the published method on four fifths of the graded buildings, and scores it on the rest."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

from condition.core.grading import Graded, require_labels, score_readings, source_of_labels
from condition.core.model import ConditionModel
from condition.core.patches.model import PatchModel, count_votes, cut_patches
from condition.core.patches.relevance import RelevanceFilter
from condition.core.patches.settings import METHOD, VOTES, PatchSettings
from condition.core.readings import UNKNOWN
from condition.core.splitting import split_by_building, without_near_duplicates
from condition.core.study import Study
from imagery.core.frames import PictureFrame
from imagery.core.vectors import Pictures
from parcels.core.folds import FOLD_COUNT
from parcelsight.model_file import dump_model


def train_patch_convnet(
    shown: PictureFrame,
    read: Callable[[str], bytes],
    settings: PatchSettings,
    relevance_patches: Path | None,
    seed: int,
    checkpoint: Path,
) -> Graded:
    study = Study.of(Pictures(shown, np.empty((len(shown), 0))), seed)
    require_labels(study)
    labels = np.where(without_near_duplicates(shown), study.best_labels, UNKNOWN)
    known = labels != UNKNOWN
    held = np.zeros(len(shown), bool)
    held[known] = split_by_building(labels[known], study.buildings[known], FOLD_COUNT, seed) == 0
    relevance = RelevanceFilter.from_folder(relevance_patches) if relevance_patches else None

    taught = pd.Series(labels, shown["picture"])[known & ~held]
    patches = cut_patches(taught.index.tolist(), read, settings)
    relevance = relevance or RelevanceFilter.self_taught(patches["jpeg"].tolist(), seed)
    model = PatchModel.fit(patches, taught, relevance, settings, seed, checkpoint)

    judged = pd.concat(model.judge(shown["picture"][held].unique().tolist(), read))
    labels = np.where(held, labels, UNKNOWN)
    readings, scores = {}, {}
    for vote in VOTES:
        counted = count_votes(judged, settings.voting_by(vote))
        readings[vote] = counted.reindex(shown["picture"]).reset_index(drop=True)
        scores[vote] = score_readings(readings[vote], labels, study.buildings) or {}
    compared = [
        {"vote": vote, **{name: score[name] for name in ("balanced_accuracy", "accuracy")}}
        for vote, score in scores.items()
    ]
    return Graded(
        ConditionModel(METHOD, graders=[dump_model(model)]),
        readings[settings.vote],
        labels,
        scores[settings.vote],
        source_of_labels(study),
        judged,
        {"patches": len(patches), "votes": compared, "age_from_photos": None},
    )
