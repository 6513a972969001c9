"""How a training step fits the hardware."""

from collections.abc import Callable

import numpy as np
import torch

from parcelsight.errors import SetupError


def quick_precision(device: str) -> torch.autocast:
    """For training: bfloat16 where the hardware has it, and else full precision."""
    is_native = (
        torch.cuda.is_bf16_supported(including_emulation=False)
        if device == "cuda"
        else torch.cpu._is_avx512_bf16_supported()
    )
    return torch.autocast(device, torch.bfloat16, enabled=is_native)


class Stepper:
    """Takes an optimiser's steps, and splits batches into parts once the card's memory runs out."""

    def __init__(self, optimiser: torch.optim.Optimizer) -> None:
        self.optimiser, self.parts = optimiser, 1

    def step(self, size: int, mean_loss: Callable[[np.ndarray], torch.Tensor]) -> None:
        """`mean_loss` is given places in the batch."""
        while True:
            self.optimiser.zero_grad()
            try:
                for rows in np.array_split(np.arange(size), min(self.parts, size)):
                    (mean_loss(rows) * len(rows) / size).backward()
            except torch.OutOfMemoryError as error:
                if self.parts >= size:
                    raise SetupError("The graphics card has too little free memory.") from error
                self.parts *= 2
            else:
                self.optimiser.step()
                return
