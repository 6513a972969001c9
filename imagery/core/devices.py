"""What this machine can compute on."""

import shutil
from functools import cache
from importlib.util import find_spec


@cache
def device_name() -> str:
    # Loading torch takes seconds, which a machine without NVIDIA's driver need not wait.
    if not (shutil.which("nvidia-smi") and find_spec("torch")):
        return "cpu"
    import torch

    return "cuda" if torch.cuda.is_available() else "cpu"
