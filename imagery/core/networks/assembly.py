"""An encoder as one module, from pixels to vectors."""

import torch
from torch import Tensor, nn

from imagery.core.encoders import Encoder, scaling_of
from imagery.core.networks.backbones import Backbone
from imagery.core.networks.siglip import PictureTower


class Network(nn.Module):
    """Takes bytes as pictures × rows × columns × colours, and gives pictures × places × numbers.

    The first place is the whole picture, and the others are its regions.
    """

    mean: Tensor
    deviation: Tensor

    def __init__(self, encoder: Encoder) -> None:
        super().__init__()
        for name, values in zip(("mean", "deviation"), scaling_of(encoder), strict=True):
            self.register_buffer(name, 255 * torch.tensor(values))
        self.body = (
            PictureTower(encoder.checkpoint.weights()) if encoder.reads_text else Backbone(encoder)
        )
        self.eval()

    def forward(self, pixels: Tensor) -> Tensor:
        return self.body(((pixels.float() - self.mean) / self.deviation).permute(0, 3, 1, 2))
