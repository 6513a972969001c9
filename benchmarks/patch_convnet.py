"""The published method beside the default, on the same two halves of SoCal's buildings.

Each half trains a network that grades the other. Checkpoints are kept in `--folder`, so a run
can be stopped and taken up again.
"""

import argparse
import multiprocessing
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.condition import (
    balanced_accuracy,
    encoded_photos,
    predicted,
    read_with,
    with_interval,
)
from benchmarks.datasets import socal_photo
from benchmarks.harness import show
from condition.core.patches.model import PatchModel, count_votes, cut_patches
from condition.core.patches.relevance import RelevanceFilter
from condition.core.patches.settings import VOTES, PatchSettings
from condition.core.splitting import split_by_building

HALVES = 2


def judge_half(
    half: int, graded: pd.DataFrame, settings: PatchSettings, folder: Path
) -> tuple[pd.DataFrame, float]:
    import torch

    torch.set_num_threads(max(torch.get_num_threads() // HALVES, 1))
    seen, unseen = graded[graded["half"] != half], graded[graded["half"] == half]
    patches = cut_patches(seen["picture"].tolist(), socal_photo, settings)
    relevance = RelevanceFilter.self_taught(patches["jpeg"].tolist(), seed=0)
    started = time.process_time()
    checkpoint = folder / f"half-{half}-{settings.patch_pixels}px.safetensors"
    labels = seen.set_index("picture")["label"]
    model = PatchModel.fit(patches, labels, relevance, settings, 0, checkpoint)
    seconds = time.process_time() - started
    return pd.concat(model.judge(unseen["picture"].tolist(), socal_photo)), seconds


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--epochs", type=int, default=PatchSettings.epochs)
    parser.add_argument("--patch-pixels", type=int, default=PatchSettings.patch_pixels)
    parser.add_argument("--folder", type=Path, default=Path(tempfile.gettempdir(), "patch-convnet"))
    options = parser.parse_args()
    settings = PatchSettings(epochs=options.epochs, patch_pixels=options.patch_pixels)
    photos = encoded_photos()
    photos = photos.where(photos.shown["grade"].notna())
    graded = photos.shown
    graded["half"] = split_by_building(
        graded["label"].to_numpy(), np.arange(len(graded)), HALVES, seed=0
    )
    with ProcessPoolExecutor(HALVES, multiprocessing.get_context("spawn")) as pool:
        work = partial(judge_half, graded=graded, settings=settings, folder=options.folder)
        judged, seconds = zip(*pool.map(work, range(HALVES)), strict=True)

    labels, right = graded["label"].to_numpy(), {"default": np.zeros(len(graded))}
    for held in (graded["half"].to_numpy() == half for half in range(HALVES)):
        right["default"][held] = (predicted(read_with(photos, ~held)) == labels)[held]
    for vote in VOTES:
        readings = count_votes(pd.concat(judged), settings.voting_by(vote)).loc[graded["picture"]]
        right[f"patch-convnet, {vote}"] = predicted(readings) == labels
        right[f"default's lead over {vote}"] = right["default"] - right[f"patch-convnet, {vote}"]
    rows = np.arange(len(graded))
    show(
        f"Balanced accuracy, model-labelled. Training took {sum(seconds) / 60:.0f} CPU minutes.",
        [
            with_interval(name, balanced_accuracy(labels, r), rows, labels)
            for name, r in right.items()
        ],
    )
