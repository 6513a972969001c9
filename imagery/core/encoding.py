"""Runs an encoder over pictures in batches, on CUDA when there is a card."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

import numpy as np
import timm
import torch
from PIL import Image

from imagery.core.encoders import Encoder
from imagery.core.pictures import open_rgb
from imagery.core.weights import weights_file

BATCH_SIZES = {"cpu": 16, "cuda": 128}
Key = TypeVar("Key")


def device_name() -> str:
    return "cuda" if torch.cuda.is_available() else "cpu"


def encode_pictures(
    encoder: Encoder, keys: Sequence[Key], read: Callable[[Key], bytes]
) -> Iterator[tuple[Sequence[Key], np.ndarray]]:
    """Batches of keys with their vectors. The next batch is decoded while one is encoded."""
    device = device_name()
    network = _load(encoder).to(device)
    mean, deviation = (
        torch.tensor(v, device=device).view(1, 3, 1, 1) for v in encoder.mean_and_deviation
    )
    # Cards round convolutions by default, which would set their vectors apart from a CPU's.
    torch.backends.cudnn.allow_tf32 = False

    def prepare(key: Key) -> np.ndarray:
        image = open_rgb(read(key), encoder.pixels)
        return np.asarray(image.resize((encoder.pixels, encoder.pixels), Image.Resampling.BICUBIC))

    size = BATCH_SIZES[device]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        upcoming = pool.map(prepare, keys[:size])
        for start in range(0, len(keys), size):
            pixels = torch.from_numpy(np.stack(list(upcoming))).to(device).permute(0, 3, 1, 2)
            upcoming = pool.map(prepare, keys[start + size : start + 2 * size])
            vectors = _forward(network, encoder, (pixels / 255 - mean) / deviation)
            yield keys[start : start + size], vectors.cpu().numpy()


def _load(encoder: Encoder) -> torch.nn.Module:
    sizing: dict[str, Any] = {"img_size": encoder.pixels} if encoder.is_transformer else {}
    source = {"file": str(weights_file(encoder))}
    return timm.create_model(
        encoder.checkpoint, pretrained=True, pretrained_cfg_overlay=source, num_classes=0, **sizing
    ).eval()


@torch.inference_mode()
def _forward(network: Any, encoder: Encoder, batch: torch.Tensor) -> torch.Tensor:
    if not encoder.is_transformer:
        return network(batch)
    tokens = network.forward_features(batch)
    return torch.cat([tokens[:, 0], tokens[:, network.num_prefix_tokens :].mean(dim=1)], dim=1)
