"""Encoders by name: a model, then options such as `:168px`, `:8layers` and `:int8`.

A settled name says everything that decides a vector, and is what models and choices store.
"""

import json
import re
from dataclasses import dataclass, replace
from pathlib import Path

from imagery.core.devices import device_name
from imagery.core.weights import (
    CONFIG,
    DINOV2_SMALL,
    INCEPTION_V3,
    SIGLIP_BASE,
    Checkpoint,
    sha256_of,
)
from parcelsight.errors import InputError

Scaling = tuple[tuple[float, ...], tuple[float, ...]]
IMAGENET: Scaling = ((0.485, 0.456, 0.406), (0.229, 0.224, 0.225))
CENTRED: Scaling = ((0.5, 0.5, 0.5), (0.5, 0.5, 0.5))
PIXELS = range(56, 1025)
_NAME = re.compile(
    r"(?P<model>.+?)(@(?P<sha256>[0-9a-f]{12}))?(?P<options>(:(\d+px|[1-9]\d*layers|int8|exact))*)"
)


@dataclass(frozen=True)
class Encoder:
    checkpoint: Checkpoint
    pixels: int
    # The mean and deviation of each colour. Without them the checkpoint's own are read.
    scaling: Scaling | None = None
    layers: int | None = None
    is_int8: bool = False

    @property
    def version(self) -> str:
        """Vectors of different versions never mix."""
        layers = f"/{self.layers}layers" if self.layers else ""
        return f"{self.checkpoint.name}@{self.checkpoint.sha256[:12]}/{self.pixels}px{layers}/" + (
            "int8" if self.is_int8 else "fp32"
        )

    @property
    def device(self) -> str:
        return "cpu" if self.is_int8 else device_name()

    @property
    def reads_text(self) -> bool:
        return self.checkpoint == SIGLIP_BASE


ENCODERS = {
    "siglip-base": Encoder(SIGLIP_BASE, 224, CENTRED),
    "dinov2-small": Encoder(DINOV2_SMALL, 224, IMAGENET),
    "dinov2-small-168": Encoder(DINOV2_SMALL, 168, IMAGENET),
    "inception-v3": Encoder(INCEPTION_V3, 299, CENTRED),
}
DEFAULT_ENCODERS = {"photo": "siglip-base", "aerial": "dinov2-small:168px:8layers"}


def find_encoder(settled: str) -> Encoder:
    """Reads no file, so stored vectors can be found on a machine that lacks the weights."""
    parts = _parts(settled)
    options = parts["options"].split(":")
    sizes = {unit: int(count) for count, unit in re.findall(r"(\d+)(px|layers)", parts["options"])}
    if parts["model"] in ENCODERS:
        base = ENCODERS[parts["model"]]
    elif parts["sha256"] and "px" in sizes:
        base = Encoder(Checkpoint(parts["model"], sha256=parts["sha256"]), sizes["px"])
    else:
        raise _unknown(settled)
    if base.reads_text and sizes:
        raise InputError(f"{parts['model']} has one size and depth. Leave out px and layers.")
    if sizes.get("px", base.pixels) not in PIXELS:
        raise InputError(f"An encoder reads {PIXELS[0]} to {PIXELS[-1]} pixels.")
    return replace(
        base,
        pixels=sizes.get("px", base.pixels),
        layers=sizes.get("layers"),
        is_int8="int8" in options,
    )


def settle_encoder(asked: str) -> str:
    """Completes a name as a user gives it.

    The listed encoders lose no accuracy in int8, so a CPU runs them that way. Any other is
    exact unless asked, and is tied to the hash of its weights as they are now.
    """
    parts = _parts(asked)
    model, options = parts["model"], parts["options"]
    if model not in ENCODERS:
        model, options = _pinned(model, options)
    elif not re.search("int8|exact", options) and device_name() == "cpu":
        options += ":int8"
    find_encoder(model + options)
    return model + options


def variants_of(name: str) -> list[Encoder]:
    """What a listed encoder may be settled as, on one machine or another."""
    return [find_encoder(name + option) for option in (":int8", ":exact")]


def scaling_of(encoder: Encoder) -> Scaling:
    if encoder.scaling:
        return encoder.scaling
    config = _config(encoder.checkpoint)
    return tuple(config["mean"]), tuple(config["std"])


def _pinned(model: str, options: str) -> tuple[str, str]:
    if Path(model).is_dir():
        checkpoint = Checkpoint(str(Path(model).resolve()))
    elif re.fullmatch(r"(timm/)?\w+\.[\w.-]+|timm/\w+", model):
        checkpoint = Checkpoint("timm/" + model.removeprefix("timm/"))
    else:
        raise _unknown(model)
    pixels = "" if "px" in options else f":{_config(checkpoint)['input_size'][-1]}px"
    return f"{checkpoint.place}@{sha256_of(checkpoint.weights())[:12]}", pixels + options


def _config(checkpoint: Checkpoint) -> dict[str, list]:
    path = checkpoint.file(CONFIG)
    try:
        given = json.loads(path.read_bytes())["pretrained_cfg"]
        return {name: given[name] for name in ("input_size", "mean", "std")}
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{path} does not describe a timm model.") from error


def _parts(name: str) -> dict[str, str]:
    if not (found := _NAME.fullmatch(name.strip())):
        raise _unknown(name)
    return found.groupdict()


def _unknown(name: str) -> InputError:
    return InputError(
        f"There is no encoder {name!r}. Choose one of {', '.join(ENCODERS)}, a timm model such as "
        "timm/resnet18.a1_in1k, or a folder that holds one. :168px, :8layers, :int8 or :exact may "
        "follow."
    )
