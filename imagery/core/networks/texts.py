"""Writes the vectors of some texts."""

from pathlib import Path

import numpy as np

from imagery.core.networks.siglip import embed_texts
from imagery.core.prepared import serve_order
from imagery.core.weights import VOCABULARY, Checkpoint


def write_vectors(order: tuple[Checkpoint, list[str]], output: Path) -> None:
    checkpoint, texts = order
    vectors = embed_texts(checkpoint.weights(), checkpoint.file(VOCABULARY), texts)
    with output.open("wb") as file:
        np.save(file, vectors.numpy())


if __name__ == "__main__":
    serve_order(write_vectors, tuple[Checkpoint, list[str]])
