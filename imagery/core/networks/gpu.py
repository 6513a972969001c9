"""Runs an encoder on a GPU, in large batches and mixed precision."""

import numpy as np
import torch
from torch import Tensor

from imagery.core.encoders import Encoder
from imagery.core.networks.assembly import Network
from parcelsight.errors import SetupError

LARGEST_BATCH = 512
CHECKED_PICTURES = 8
MIN_COSINE = 0.9999


class GpuEncoder:
    """Half precision is used only once it has matched full precision on the first pictures."""

    def __init__(self, encoder: Encoder, device: str) -> None:
        self.device, self.batch_size = device, LARGEST_BATCH
        self.network = Network(encoder).to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        self.is_mixed: bool | None = None
        # Cards round full-precision convolutions by default, which would spoil the reference.
        torch.backends.cudnn.allow_tf32 = False

    def vectors(self, pixels: np.ndarray) -> np.ndarray:
        batch, done = torch.from_numpy(pixels), []
        while len(batch):
            try:
                done.append(self._checked(batch[: self.batch_size]))
            except torch.OutOfMemoryError as error:
                if self.batch_size == 1:
                    raise SetupError("The graphics card has too little free memory.") from error
                self.batch_size = max(min(self.batch_size, len(batch)) // 2, 1)
            else:
                batch = batch[len(done[-1]) :]
        return torch.cat(done).numpy()

    def _checked(self, pixels: Tensor) -> Tensor:
        if self.is_mixed is None:
            exact, mixed = (self._run(pixels[:CHECKED_PICTURES], half) for half in (False, True))
            self.is_mixed = bool(torch.cosine_similarity(exact, mixed).min() >= MIN_COSINE)
        vectors = self._run(pixels, self.is_mixed)
        return vectors if vectors.isfinite().all() else self._run(pixels, False)

    @torch.inference_mode()
    def _run(self, pixels: Tensor, half: bool) -> Tensor:
        with torch.autocast(self.device, torch.float16, enabled=half):
            return self.network(pixels.to(self.device))[:, 0].float().cpu()
