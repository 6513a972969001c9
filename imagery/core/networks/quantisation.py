"""Turns an encoder's weights and arithmetic into 8-bit integers, for CPUs.

Weights keep to 7 bits, since processors without VNNI overflow on 8.
"""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import onnx
import torch
from onnxruntime.quantization import (
    CalibrationDataReader,
    QuantType,
    quantize_dynamic,
    quantize_static,
)
from torch import Tensor, nn

from imagery.core.networks.samples import sample_pictures

INPUT = "pixels"
SAMPLES_FOR_BLOCKS, SAMPLES_FOR_CONVOLUTIONS = 4, 16


class EvenLinear(nn.Module):
    """The same layer, with its inputs evened out so that one range of integers suits them all.

    A transformer has a few channels and a few tokens that dwarf the rest. Half of each channel's
    excess moves into the weights, and each token is scaled on its own.
    """

    def __init__(self, layer: nn.Linear, peaks: Tensor) -> None:
        super().__init__()
        weight = layer.weight.detach()
        excess = (peaks.clamp(1e-3) / weight.abs().amax(dim=0).clamp(1e-4)).sqrt()
        self.shrink = nn.Parameter(1 / excess)
        self.weight = nn.Parameter((weight * excess).T.contiguous())
        self.bias = 0.0 if layer.bias is None else layer.bias

    def forward(self, tokens: Tensor) -> Tensor:
        tokens = tokens * self.shrink
        size = tokens.abs().amax(dim=-1, keepdim=True) + 1e-6
        return (tokens / size) @ self.weight * size + self.bias


def even_out(network: nn.Module, pixels: int) -> bool:
    """Prepares the layers of a transformer's blocks, and says whether there are any."""
    peaks: dict[nn.Module, Tensor] = {}

    def note(layer: nn.Module, inputs: tuple[Tensor, ...]) -> None:
        peaks[layer] = inputs[0].abs().flatten(0, -2).amax(dim=0)

    layers = {
        name: layer
        for name, layer in network.named_modules()
        if isinstance(layer, nn.Linear) and "blocks" in name
    }
    for layer in layers.values():
        layer.register_forward_pre_hook(note)
    with torch.no_grad():
        network(torch.from_numpy(sample_pictures(SAMPLES_FOR_BLOCKS, pixels)))
    for name, layer in layers.items():
        if layer in peaks:
            network.set_submodule(name, EvenLinear(layer, peaks[layer]))
    return bool(peaks)


def quantize_blocks(exact: Path, output: Path) -> None:
    quantize_dynamic(
        exact,
        output,
        op_types_to_quantize=["MatMul"],
        nodes_to_quantize=[
            node.name for node in onnx.load(exact).graph.node if "blocks" in node.name
        ],
        per_channel=True,
        reduce_range=True,
    )


def quantize_convolutions(exact: Path, output: Path, pixels: int) -> None:
    quantize_static(
        exact,
        output,
        _Samples(iter(sample_pictures(SAMPLES_FOR_CONVOLUTIONS, pixels))),
        op_types_to_quantize=["Conv", "Relu", "MaxPool", "AveragePool", "Concat", "Add"],
        per_channel=True,
        reduce_range=True,
        activation_type=QuantType.QUInt8,
    )


class _Samples(CalibrationDataReader):
    def __init__(self, pictures: Iterator[np.ndarray]) -> None:
        self.batches = ({INPUT: picture[None]} for picture in pictures)

    def get_next(self) -> dict[str, np.ndarray] | None:
        return next(self.batches, None)
