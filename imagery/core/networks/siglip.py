"""SigLIP's picture and text towers, built from timm's blocks and Google's checkpoint."""

from functools import partial
from pathlib import Path

import torch
from safetensors import safe_open
from timm.models.vision_transformer import Block
from torch import Tensor, nn
from torch.nn.functional import gelu, normalize

from imagery.core.regions import region_masks

WIDTH, HEADS, DEPTH, PATCH_PIXELS, TEXT_LENGTH = 768, 12, 12, 16, 64
_Norm = partial(nn.LayerNorm, eps=1e-6)
_BLOCK_NAMES = {
    "norm1": ["layer_norm1"],
    "attn.qkv": ["self_attn.q_proj", "self_attn.k_proj", "self_attn.v_proj"],
    "attn.proj": ["self_attn.out_proj"],
    "norm2": ["layer_norm2"],
    "mlp.fc1": ["mlp.fc1"],
    "mlp.fc2": ["mlp.fc2"],
}


class _Checkpoint:
    """One tower's tensors, as modules."""

    def __init__(self, file: Path, tower: str) -> None:
        self.tensors, self.tower = safe_open(file, "pt"), tower

    def __getitem__(self, name: str) -> Tensor:
        return self.tensors.get_tensor(f"{self.tower}.{name}")

    def fill(self, module: nn.Module, name: str) -> nn.Module:
        module.load_state_dict({key: self[f"{name}.{key}"] for key in module.state_dict()})
        return module

    def blocks(self) -> nn.Sequential:
        with torch.device("meta"):
            blocks = nn.Sequential(*(self._block() for _ in range(DEPTH)))
        state = {
            f"{number}.{ours}.{part}": torch.cat(
                [self[f"encoder.layers.{number}.{name}.{part}"] for name in theirs]
            )
            for number in range(DEPTH)
            for ours, theirs in _BLOCK_NAMES.items()
            for part in ("weight", "bias")
        }
        blocks.load_state_dict(state, assign=True)
        return blocks

    @staticmethod
    def _block() -> Block:
        activation = partial(nn.GELU, approximate="tanh")
        return Block(WIDTH, HEADS, qkv_bias=True, norm_layer=_Norm, act_layer=activation)  # type: ignore[arg-type]


class PictureTower(nn.Module):
    """The picture's vector, then each region's, in two halves of the text tower's space.

    The picture's halves are the whole and the mean of its regions. A region is pooled as the
    whole is, from its own patches alone, so one pass gives all of them.
    """

    masks: Tensor

    def __init__(self, file: Path) -> None:
        super().__init__()
        saved = _Checkpoint(file, "vision_model")
        self.patches = saved.fill(
            nn.Conv2d(3, WIDTH, PATCH_PIXELS, PATCH_PIXELS), "embeddings.patch_embedding"
        )
        self.positions = nn.Parameter(saved["embeddings.position_embedding.weight"])
        self.blocks = saved.blocks()
        self.norm = saved.fill(_Norm(WIDTH), "post_layernorm")
        query, key, value = saved["head.attention.in_proj_weight"].chunk(3)
        query_bias, _, value_bias = saved["head.attention.in_proj_bias"].chunk(3)
        # The query is a constant, so it folds into the keys' weights.
        asked = (saved["head.probe"].flatten() @ query.T + query_bias).view(HEADS, -1, 1)
        interest = (asked * key.view(HEADS, -1, WIDTH)).sum(dim=1) * (WIDTH // HEADS) ** -0.5
        self.interest = nn.Parameter(interest.T.contiguous())
        self.values = nn.Linear(WIDTH, WIDTH)
        self.values.load_state_dict({"weight": value, "bias": value_bias})
        self.pooled = saved.fill(nn.Linear(WIDTH, WIDTH), "head.attention.out_proj")
        self.pooled_norm = saved.fill(_Norm(WIDTH), "head.layernorm")
        self.widen = saved.fill(nn.Linear(WIDTH, 4 * WIDTH), "head.mlp.fc1")
        self.narrow = saved.fill(nn.Linear(4 * WIDTH, WIDTH), "head.mlp.fc2")
        outside = ~torch.from_numpy(region_masks(round(len(self.positions) ** 0.5)))
        self.register_buffer("masks", outside * -1e4)

    def forward(self, pictures: Tensor) -> Tensor:
        places = self.pool(self.tokens(pictures))
        whole, regions = places[:, :1], places[:, 1:]
        first = torch.cat([whole, regions.mean(dim=1, keepdim=True)], dim=2)
        return torch.cat([first, torch.cat([regions, regions], dim=2)], dim=1)

    def tokens(self, pictures: Tensor) -> Tensor:
        patches = self.patches(pictures).flatten(2).transpose(1, 2)
        return self.norm(self.blocks(patches + self.positions))

    def pool(self, tokens: Tensor) -> Tensor:
        attention = ((tokens @ self.interest).transpose(1, 2)[:, :, None] + self.masks).softmax(-1)
        values = self.values(tokens).unflatten(-1, (HEADS, WIDTH // HEADS)).transpose(1, 2)
        pooled = self.pooled((attention @ values).transpose(1, 2).flatten(2))
        widened = gelu(self.widen(self.pooled_norm(pooled)), approximate="tanh")
        return normalize(pooled + self.narrow(widened), dim=-1)


@torch.inference_mode()
def embed_texts(file: Path, vocabulary: Path, texts: list[str]) -> Tensor:
    """A unit vector for each text, which is in lower case and without punctuation."""
    from sentencepiece import SentencePieceProcessor

    saved, pieces = _Checkpoint(file, "text_model"), SentencePieceProcessor(str(vocabulary))
    # The model was trained on texts padded with the end mark, and is read at the last place.
    ids = torch.full((len(texts), TEXT_LENGTH), pieces.eos_id())
    for row, text in zip(ids, pieces.encode(texts), strict=True):
        row[: len(text)] = torch.tensor(text)
    words = saved["embeddings.token_embedding.weight"][ids]
    last = saved.blocks()(words + saved["embeddings.position_embedding.weight"])[:, -1]
    head = saved.fill(nn.Linear(WIDTH, WIDTH), "head")
    return normalize(head(saved.fill(_Norm(WIDTH), "final_layer_norm")(last)), dim=-1)
