"""Encoders in ONNX Runtime, compiled once for each machine."""

from functools import lru_cache
from pathlib import Path

import numpy as np
import onnxruntime

from imagery.core.encoders import Encoder
from imagery.core.prepared import prepared_file


class Compiled:
    """One picture a call, on one core: as fast as batches, and no picture sways another."""

    def __init__(self, file: Path) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self.session = onnxruntime.InferenceSession(file, options, ["CPUExecutionProvider"])
        self.input = self.session.get_inputs()[0].name

    def places(self, pixels: np.ndarray) -> np.ndarray:
        """The vector of the whole picture, then of each region."""
        return self.session.run(None, {self.input: pixels[None]})[0][0]


@lru_cache(2)
def compiled(encoder: Encoder) -> Compiled:
    description = f"Preparing {encoder.checkpoint.name} for this machine"
    return Compiled(prepared_file("imagery.core.networks.compiler", encoder, description))
