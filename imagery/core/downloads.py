"""Fetches ahead the weights that commands would fetch on first use."""

from imagery.core import weights
from parcelsight.progress import stage

CHECKPOINTS = [each for each in vars(weights).values() if isinstance(each, weights.Checkpoint)]
OTHER_FILES = [(weights.SIGLIP_BASE, weights.VOCABULARY), (weights.RESNET_18, weights.CONFIG)]


def download_weights() -> list[str]:
    """The files' paths."""
    with stage("Downloading the weights"):
        paths = [checkpoint.weights() for checkpoint in CHECKPOINTS]
        paths += [checkpoint.file(name) for checkpoint, name in OTHER_FILES]
    return sorted(map(str, paths))
