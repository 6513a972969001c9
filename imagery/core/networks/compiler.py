"""Writes an encoder as an ONNX file."""

import tempfile
from pathlib import Path

import torch

from imagery.core.encoders import Encoder
from imagery.core.networks import quantisation
from imagery.core.networks.assembly import Network
from imagery.core.prepared import serve_order


def compile_encoder(encoder: Encoder, output: Path) -> None:
    network = Network(encoder)
    has_blocks = encoder.is_int8 and quantisation.even_out(network, encoder.pixels)
    one_picture = torch.zeros((1, encoder.pixels, encoder.pixels, 3), dtype=torch.uint8)
    with tempfile.TemporaryDirectory(dir=output.parent) as folder:
        exact, small = Path(folder, "exact.onnx"), Path(folder, "small.onnx")
        # The tracing exporter takes a second where the newer one takes a minute.
        torch.onnx.export(
            network,
            (one_picture,),
            exact,
            input_names=[quantisation.INPUT],
            opset_version=20,
            dynamo=False,
        )
        if has_blocks:
            quantisation.quantize_blocks(exact, small)
        elif encoder.is_int8:
            quantisation.quantize_convolutions(exact, small, encoder.pixels)
        (small if encoder.is_int8 else exact).replace(output)


if __name__ == "__main__":
    serve_order(compile_encoder, Encoder)
