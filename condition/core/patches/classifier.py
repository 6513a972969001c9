"""ResNet50, fine-tuned in all its layers to grade patches."""

import io
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.torch
import timm
import torch
from PIL import Image, ImageEnhance
from torch import Tensor

from condition.core.patches.settings import PatchSettings
from imagery.core.devices import device_name
from imagery.core.encoders import IMAGENET
from imagery.core.networks.backbones import pretrained
from imagery.core.networks.precision import Stepper, quick_precision
from imagery.core.weights import RESNET_50
from parcels.core.roles import CONDITIONS
from parcelsight.cores import usable_cores
from parcelsight.parallel import slices
from parcelsight.progress import stage

MOMENTUM, DECAY, BATCH = 0.9, 5e-4, 32
SMALLEST_CROP, COLOUR_CHANGE = 0.7, 0.25


def fine_tune(
    patches: Sequence[bytes],
    labels: np.ndarray,
    settings: PatchSettings,
    seed: int,
    checkpoint: Path,
) -> bytes:
    """The weights. `checkpoint` is written after each epoch, and a later call goes on from it."""
    torch.manual_seed(seed)
    network = _placed(pretrained(RESNET_50, num_classes=len(CONDITIONS))).train()
    optimiser = torch.optim.SGD(
        network.parameters(), settings.learning_rate, MOMENTUM, weight_decay=DECAY, fused=True
    )
    done = _resume(checkpoint, network, optimiser, settings.epochs)
    # Grades are drawn equally often, or the network would learn to say the commonest.
    chances = 1 / np.bincount(labels)[labels]
    steps, stepper = max(len(labels) // BATCH, 1), Stepper(optimiser)
    with stage("Fine-tuning on patches", (settings.epochs - done) * steps) as advance:
        for epoch in range(done, settings.epochs):
            rng = np.random.default_rng([seed, epoch])
            drawn = rng.choice(len(labels), (steps, BATCH), p=chances / chances.sum())
            batches = _batches(
                [patches[n] for n in drawn.ravel().tolist()], settings.patch_pixels, rng
            )
            for numbers, pixels in zip(drawn, batches, strict=True):
                wanted = torch.from_numpy(labels[numbers]).to(device_name())
                stepper.step(len(wanted), partial(_loss, network, pixels, wanted))
                advance(1)
            _save(checkpoint, network, optimiser, epoch + 1)
    return safetensors.torch.save(_tensors(network.state_dict()))


def _loss(
    network: torch.nn.Module, pixels: torch.Tensor, wanted: torch.Tensor, rows: np.ndarray
) -> torch.Tensor:
    return torch.nn.functional.cross_entropy(_logits(network, pixels[rows]), wanted[rows])


class Classifier:
    def __init__(self, weights: bytes, pixels: int) -> None:
        network = timm.create_model(RESNET_50.name, num_classes=len(CONDITIONS))
        network.load_state_dict(safetensors.torch.load(weights))
        self.network, self.pixels = _placed(network).eval(), pixels

    @torch.inference_mode()
    def probabilities(self, patches: Sequence[bytes]) -> np.ndarray:
        logits = [_logits(self.network, pixels) for pixels in _batches(patches, self.pixels)]
        return torch.cat(logits).softmax(dim=1).cpu().numpy()


def _placed(network: Any) -> torch.nn.Module:
    return network.to(device_name(), memory_format=torch.channels_last)


def _logits(network: torch.nn.Module, pixels: Tensor) -> Tensor:
    device = device_name()
    mean, deviation = (torch.tensor(values, device=device) for values in IMAGENET)
    scaled = ((pixels.to(device) / 255 - mean) / deviation).permute(0, 3, 1, 2)
    with quick_precision(device):
        return network(scaled).float()


def _batches(
    patches: Sequence[bytes], pixels: int, rng: np.random.Generator | None = None
) -> Iterator[Tensor]:
    """With a generator, each patch is cropped, scaled, flipped and recoloured at random."""
    draws = [None] * len(patches) if rng is None else rng.random((len(patches), 7))
    with ThreadPoolExecutor(usable_cores()) as pool:
        for part in slices(len(patches), BATCH):
            shown = pool.map(_shown, patches[part], [pixels] * BATCH, draws[part])
            yield torch.from_numpy(np.stack(list(shown)))


def _shown(patch: bytes, pixels: int, draws: np.ndarray | None) -> np.ndarray:
    image: Image.Image = Image.open(io.BytesIO(patch))
    if draws is None:
        return np.asarray(image.resize((pixels, pixels), Image.Resampling.BILINEAR))
    scale, left, top, flip, *colours = draws
    side = min(image.size) * (SMALLEST_CROP + (1 - SMALLEST_CROP) * scale)
    left, top = left * (image.width - side), top * (image.height - side)
    image = image.resize(
        (pixels, pixels), Image.Resampling.BILINEAR, (left, top, left + side, top + side)
    )
    changes = (ImageEnhance.Brightness, ImageEnhance.Contrast, ImageEnhance.Color)
    for change, draw in zip(changes, colours, strict=True):
        image = change(image).enhance(1 + COLOUR_CHANGE * (2 * draw - 1))
    return np.asarray(image)[:, :: -1 if flip < 0.5 else 1]


def _save(checkpoint: Path, network: torch.nn.Module, optimiser: Any, epochs: int) -> None:
    momenta = {
        f"momentum.{name}": optimiser.state[parameter]["momentum_buffer"]
        for name, parameter in network.named_parameters()
    }
    state = {**network.state_dict(), **momenta, "epochs": torch.tensor(epochs)}
    checkpoint.parent.mkdir(parents=True, exist_ok=True)
    draft = checkpoint.with_suffix(".draft")
    safetensors.torch.save_file(_tensors(state), draft)
    draft.replace(checkpoint)


def _resume(checkpoint: Path, network: torch.nn.Module, optimiser: Any, epochs: int) -> int:
    """The epochs that are done already."""
    state = safetensors.torch.load_file(checkpoint) if checkpoint.exists() else {}
    if not state or state["epochs"] > epochs:
        return 0
    network.load_state_dict({name: state[name] for name in network.state_dict()})
    for name, parameter in network.named_parameters():
        momentum = torch.empty_like(parameter).copy_(state[f"momentum.{name}"])
        optimiser.state[parameter]["momentum_buffer"] = momentum
    return int(state["epochs"])


def _tensors(state: dict[str, Tensor]) -> dict[str, Tensor]:
    return {name: tensor.cpu().contiguous() for name, tensor in state.items()}
