"""The pretrained encoders. Each record pins its weights and how pictures are prepared."""

from dataclasses import dataclass, replace

from parcelsight.errors import InputError

IMAGENET = ((0.485, 0.456, 0.406), (0.229, 0.224, 0.225))
CENTRED = ((0.5, 0.5, 0.5), (0.5, 0.5, 0.5))


@dataclass(frozen=True)
class Encoder:
    checkpoint: str
    revision: str
    sha256: str
    licence: str
    pixels: int
    mean_and_deviation: tuple[tuple[float, ...], tuple[float, ...]]
    # A transformer gives its class token and the mean of its patches, side by side.
    is_transformer: bool = False

    @property
    def version(self) -> str:
        """Everything that decides a vector. Vectors of different versions never mix."""
        return f"{self.checkpoint}@{self.sha256[:12]}/{self.pixels}px/fp32"


_DINOV2_SMALL = Encoder(
    checkpoint="vit_small_patch14_dinov2.lvd142m",
    revision="4610ca143709d58a633b6397a74412c2c3842454",
    sha256="04d27f3400d059fc0cfd7d17dd1909a75bf3ea8fb3eeb48b97cb99e57ee20081",
    licence="Apache-2.0",
    pixels=224,
    mean_and_deviation=IMAGENET,
    is_transformer=True,
)
ENCODERS = {
    "dinov2-small": _DINOV2_SMALL,
    "dinov2-small-168": replace(_DINOV2_SMALL, pixels=168),
    "inception-v3": Encoder(
        checkpoint="inception_v3.tv_in1k",
        revision="393d84cc85c467d8fbc0dc81a65c04e87a32572c",
        sha256="9c452c63a67fd03a38a78c401ba12d4be0e926df63c93403de3a29f6df20fefb",
        licence="Apache-2.0",
        pixels=299,
        mean_and_deviation=CENTRED,
    ),
}
DEFAULT_ENCODERS = {"photo": "dinov2-small", "aerial": "dinov2-small-168"}


def find_encoder(name: str) -> Encoder:
    if name not in ENCODERS:
        raise InputError(f"There is no encoder {name!r}. Choose one of {', '.join(ENCODERS)}.")
    return ENCODERS[name]
