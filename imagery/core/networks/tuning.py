"""Fine-tunes an encoder's last blocks, so that its vectors carry more of a given figure."""

import json
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
import safetensors.torch
import torch
from timm.models import group_parameters

from imagery.core.devices import device_name
from imagery.core.encoders import Encoder, scaling_of
from imagery.core.networks.assembly import Network
from imagery.core.networks.backbones import architecture_of
from imagery.core.networks.precision import Stepper, quick_precision
from imagery.core.pictures import square_pixels
from imagery.core.weights import CONFIG, WEIGHTS
from parcelsight.progress import track

EPOCHS, BATCH, LEARNING_RATE = 2, 32, 1e-4
# How far the figure should spread the vectors, as a share of their present spread.
PROMINENCE = 0.3


def fine_tune(
    encoder: Encoder,
    blocks: int,
    pictures: Sequence[str],
    read: Callable[[str], bytes],
    figures: np.ndarray,
    seed: int,
) -> dict[str, bytes]:
    """The files of the tuned model's folder.

    The figure is read off one fixed direction, so encoders tuned on different pictures put it in
    the same place, and one model can take the vectors of either.
    """
    device, rng = device_name(), np.random.default_rng(seed)
    network = Network(encoder).to(device)

    def vectors_of(numbers: np.ndarray) -> torch.Tensor:
        pixels = np.stack(
            [square_pixels(read(pictures[number]), encoder.pixels) for number in numbers]
        )
        with quick_precision(device):
            return network(torch.from_numpy(pixels).to(device))[:, 0].float()

    drawn = rng.permutation(len(pictures))[:BATCH]
    tuned = _last_blocks(network, vectors_of(drawn[:1]), blocks)
    with torch.no_grad():
        first = vectors_of(drawn)
    centre, spread = first.mean(dim=0), first.var(dim=0).sum().sqrt()
    signs = np.random.default_rng(0).choice([-1.0, 1.0], len(centre))
    direction = torch.tensor(signs / np.sqrt(len(signs)), dtype=torch.float32, device=device)
    wanted = torch.tensor((figures - figures.mean()) / figures.std(), device=device).float()

    order = np.concatenate([rng.permutation(len(pictures)) for _ in range(EPOCHS)])
    batches = np.array_split(order, max(len(order) // BATCH, 2))
    optimiser = torch.optim.AdamW(tuned.values(), LEARNING_RATE)
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, len(batches))

    def loss(numbers: np.ndarray, rows: np.ndarray) -> torch.Tensor:
        found = (vectors_of(numbers[rows]) - centre) @ direction / (PROMINENCE * spread)
        return torch.nn.functional.huber_loss(found, wanted[numbers[rows]])

    stepper = Stepper(optimiser)
    for numbers in track(batches, "Fine-tuning the encoder", len(batches)):
        stepper.step(len(numbers), partial(loss, numbers))
        schedule.step()
    return _files(encoder, tuned)


def _last_blocks(network: Network, output: torch.Tensor, count: int) -> dict[str, torch.Tensor]:
    """Freezes all but the last blocks that the output depends on."""
    output.sum().backward()
    model = network.body.get_submodule("model")
    used = {name: each for name, each in model.named_parameters() if each.grad is not None}
    matcher = model.group_matcher() if hasattr(model, "group_matcher") else r"^(\w+(?:\.\d+)?)"  # type: ignore[operator]
    groups = [
        [name for name in names if name in used]
        for names in group_parameters(model, matcher).values()
    ]
    # A closing norm is no block.
    blocks = [names for names in groups if any(used[name].ndim > 1 for name in names)]
    network.requires_grad_(False).zero_grad()
    return {name: used[name].requires_grad_() for names in blocks[-count:] for name in names}


def _files(encoder: Encoder, tuned: dict[str, torch.Tensor]) -> dict[str, bytes]:
    checkpoint = encoder.checkpoint
    weights = safetensors.torch.load_file(checkpoint.weights())
    # Tables of positions were resized on loading, and are again each time.
    weights |= {
        name: tensor.detach().cpu().contiguous()
        for name, tensor in tuned.items()
        if tensor.shape == weights[name].shape
    }
    mean, deviation = scaling_of(encoder)
    config = {
        "architecture": architecture_of(encoder),
        "pretrained_cfg": {
            "input_size": [3, *[encoder.pixels] * 2],
            "mean": mean,
            "std": deviation,
        },
    }
    return {WEIGHTS: safetensors.torch.save(weights), CONFIG: json.dumps(config).encode()}
