"""What this machine can compute on."""

import os
import shutil
import sys
from functools import cache
from importlib.util import find_spec

from parcelsight.errors import SetupError


@cache
def device_name() -> str:
    """`cuda` or `cpu`: as PARCELSIGHT_DEVICE says, or else a graphics card if one works."""
    wanted = os.environ.get("PARCELSIGHT_DEVICE", "").strip().lower()
    if wanted not in ("", "cpu", "cuda"):
        raise SetupError("PARCELSIGHT_DEVICE is cpu or cuda. CUDA_VISIBLE_DEVICES chooses a card.")
    # Loading torch takes seconds, which a machine without NVIDIA's driver need not wait.
    if wanted == "cpu" or not (wanted or (shutil.which("nvidia-smi") and find_spec("torch"))):
        return "cpu"
    if not (fault := _fault_of_the_card()):
        return "cuda"
    if wanted:
        raise SetupError(
            f"PARCELSIGHT_DEVICE is cuda, but the graphics card cannot be used: {fault}"
        )
    print(f"The CPU is used, as the graphics card cannot be: {fault}", file=sys.stderr)
    return "cpu"


def _fault_of_the_card() -> str:
    """PyTorch calls a card available although it has no kernels for it, so one is run."""
    try:
        import torch

        (torch.ones(2, 2, device="cuda") @ torch.ones(2, 2, device="cuda")).sum().item()
    except (ImportError, AssertionError, RuntimeError) as error:
        return str(error).partition("\n")[0]
    return ""
