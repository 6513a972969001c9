"""Any timm model as an encoder of a picture and of its regions."""

import json
from typing import Any

import timm
import torch
from timm.models.vision_transformer import VisionTransformer
from torch import Tensor, nn

from imagery.core.encoders import Encoder
from imagery.core.regions import region_masks
from imagery.core.weights import CONFIG, Checkpoint
from parcelsight.errors import InputError


def pretrained(checkpoint: Checkpoint, architecture: str | None = None, **options: Any) -> Any:
    """The architecture is the checkpoint's own name unless another is given."""
    source = {"file": str(checkpoint.weights())}
    return timm.create_model(
        architecture or checkpoint.name, pretrained=True, pretrained_cfg_overlay=source, **options
    )


def architecture_of(encoder: Encoder) -> str:
    if encoder.scaling:
        return encoder.checkpoint.name
    architecture = json.loads(encoder.checkpoint.file(CONFIG).read_text()).get("architecture", "")
    if not timm.is_model(architecture):
        raise InputError(f"timm has no architecture {architecture!r}.")
    return architecture


class Backbone(nn.Module):
    """The vector of the whole picture, then of each region.

    A transformer gives its class token beside the mean of its patches, and a convolutional
    network the mean of its last feature map. `layers` stops at an earlier block or stage.
    """

    shares: Tensor

    def __init__(self, encoder: Encoder) -> None:
        super().__init__()
        checkpoint, pixels, layers = encoder.checkpoint, encoder.pixels, encoder.layers
        architecture = architecture_of(encoder)
        with torch.device("meta"):
            blank = timm.create_model(architecture)
        sizing = {"img_size": pixels} if hasattr(blank, "set_input_size") else {}
        self.is_transformer = isinstance(blank, VisionTransformer)
        depth = len(blank.feature_info)  # type: ignore[arg-type]
        if layers and layers > depth:
            raise InputError(f"{checkpoint.name} has only {depth} layers.")
        self.is_cut = bool(layers) and not self.is_transformer
        ending = {"features_only": True, "out_indices": [(layers or 0) - 1]} if self.is_cut else {}
        self.model = pretrained(checkpoint, architecture, **sizing, **ending or {"num_classes": 0})
        if self.is_transformer:
            self.model.blocks = self.model.blocks[:layers]
        self.eval()
        with torch.no_grad():
            _, patches = self._tokens(torch.zeros(1, 3, pixels, pixels))
        masks = torch.from_numpy(region_masks(round(patches.shape[1] ** 0.5))).float()
        self.register_buffer("shares", masks / masks.sum(dim=1, keepdim=True))

    def forward(self, pictures: Tensor) -> Tensor:
        summary, patches = self._tokens(pictures)
        means = self.shares @ patches
        return torch.cat([summary.expand_as(means), means], dim=2) if summary is not None else means

    def _tokens(self, pictures: Tensor) -> tuple[Tensor | None, Tensor]:
        found = self.model(pictures)[0] if self.is_cut else self.model.forward_features(pictures)
        if found.ndim == 3:
            prefix = getattr(self.model, "num_prefix_tokens", 0)
            return found[:, :1] if prefix else None, found[:, prefix:]
        channels_last = getattr(self.model, "output_fmt", None) == "NHWC"
        return None, found.flatten(1, 2) if channels_last else found.flatten(2).transpose(1, 2)
