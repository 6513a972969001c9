"""The published networks F, I and F+I: a branch for attributes, one for the image, or both."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, ClassVar, Self

import numpy as np

from valuation.core.price.inputs.examples import Examples
from valuation.core.price.learners.base import Learner
from valuation.core.price.learners.standardising import Standardiser

# The paper leaves the widths open.
WIDTHS = {"attributes": (128, 64), "image": (256, 64)}
JOINED_WIDTH = 64
DROPOUTS = (0.3, 0.2)
L2 = 0.1
EPOCHS, BATCH = 200, 1024
LEARNING_RATE, RATE_DECAY = 5e-4, 1e-4
# For each branch and for the joined end, its layers as weights and offsets.
Layers = dict[str, list[tuple[Any, Any]]]


@dataclass
class Network(Learner):
    standardiser: Standardiser
    first_vector_column: int
    layers: dict[str, list[tuple[np.ndarray, np.ndarray]]]

    branches: ClassVar[tuple[str, ...]]

    @classmethod
    def fit(cls, examples: Examples, seed: int) -> Self:
        model = cls(Standardiser.fit(examples), examples.schema.vector_columns.start, {})
        inputs = model._inputs(examples.matrix)
        model.layers = _train(inputs, model.standardiser.label(examples.log_prices), seed)
        return model

    def predict(self, matrix: np.ndarray) -> np.ndarray:
        """In NumPy, so that serving needs no torch."""
        label = _forward(self.layers, self._inputs(matrix), np.hstack, lambda values, _: values)
        return self.standardiser.log_prices(label)

    def _inputs(self, matrix: np.ndarray) -> dict[str, np.ndarray]:
        attributes, image = np.hsplit(self.standardiser.columns(matrix), [self.first_vector_column])
        return {branch: image if branch == "image" else attributes for branch in self.branches}


@dataclass
class FeatureNetwork(Network):
    branches = ("attributes",)


@dataclass
class ImageNetwork(Network):
    branches = ("image",)
    takes_vectors = True


@dataclass
class FusionNetwork(Network):
    branches = ("attributes", "image")
    takes_vectors = True


def _forward(
    layers: Layers,
    inputs: dict[str, Any],
    join: Callable[[list], Any],
    drop: Callable[[Any, float], Any],
) -> Any:
    ends = []
    for branch, values in inputs.items():
        for (weights, offsets), share in zip(layers[branch], DROPOUTS, strict=True):
            values = drop((values @ weights + offsets).clip(min=0), share)
        ends.append(values)
    (hidden, hidden_offsets), (last, last_offset) = layers["joined"]
    return ((join(ends) @ hidden + hidden_offsets).clip(min=0) @ last + last_offset)[:, 0]


def _train(inputs: dict[str, np.ndarray], label: np.ndarray, seed: int) -> Layers:
    import torch

    device = "cuda" if torch.cuda.is_available() else "cpu"
    # Folds train side by side, so each draws from a generator of its own.
    draw: dict[str, Any] = {
        "generator": torch.Generator(device).manual_seed(seed),
        "device": device,
    }

    def layer(before: int, after: int) -> tuple[Any, Any]:
        weights = (2 * torch.rand(before, after, **draw) - 1) * math.sqrt(6 / (before + after))
        return weights.requires_grad_(), torch.zeros(after, device=device, requires_grad=True)

    def drop(values: Any, share: float) -> Any:
        return values * (torch.rand(values.shape, **draw) >= share) / (1 - share)

    sizes = {branch: (values.shape[1], *WIDTHS[branch]) for branch, values in inputs.items()}
    sizes["joined"] = (sum(widths[-1] for widths in sizes.values()), JOINED_WIDTH, 1)
    layers = {name: [layer(*pair) for pair in pairwise(widths)] for name, widths in sizes.items()}
    every = [pair for pairs in layers.values() for pair in pairs]
    optimiser = torch.optim.Adam(
        [part for pair in every for part in pair], LEARNING_RATE, betas=(0.9, 0.999)
    )
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: 1 / (1 + RATE_DECAY * step)
    )
    tensors = {branch: torch.tensor(values, device=device) for branch, values in inputs.items()}
    wanted = torch.tensor(label, dtype=torch.float32, device=device)
    for _ in range(EPOCHS):
        for rows in torch.randperm(len(label), **draw).split(BATCH):
            predicted = _forward(
                layers, {b: values[rows] for b, values in tensors.items()}, torch.hstack, drop
            )
            penalty = L2 / (2 * BATCH) * sum(weights.square().sum() for weights, _ in every)
            optimiser.zero_grad()
            ((predicted - wanted[rows]).square().mean() + penalty).backward()
            optimiser.step()
            schedule.step()
    return {
        name: [(w.detach().cpu().numpy(), b.detach().cpu().numpy()) for w, b in pairs]
        for name, pairs in layers.items()
    }
