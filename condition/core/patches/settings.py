from dataclasses import dataclass, field, fields, replace
from typing import Any

from parcelsight.errors import InputError

METHOD = "patch-convnet"
BOX = ["left", "top", "right", "bottom"]
VOTES = ("majority", "likelihood")


def _setting(default: Any, low: float, high: float, help: str) -> Any:
    return field(default=default, metadata={"range": (low, high), "help": help})


@dataclass(frozen=True)
class PatchSettings:
    """The defaults are the published ones."""

    clusters: int = _setting(50, 1, 500, "groups that a photo's patches are thinned to")
    contrast_share: float = _setting(0.21, 0.001, 1, "share of them kept for their contrast")
    patch_pixels: int = _setting(224, 32, 512, "width at which the network sees a patch")
    epochs: int = _setting(30, 1, 1000, "passes over the patches")
    learning_rate: float = _setting(1e-4, 1e-8, 1, "of gradient descent")
    least_margin: float = _setting(0.25, 0, 1, "lead that a patch's best grade needs to vote")
    vote: str = field(default=VOTES[0], metadata={"help": " or ".join(VOTES)})

    def __post_init__(self) -> None:
        if self.vote not in VOTES:
            raise InputError(f"The vote is {' or '.join(VOTES)}.")
        for each in fields(self):
            if limits := each.metadata.get("range"):
                low, high = limits
                if not low <= getattr(self, each.name) <= high:
                    raise InputError(f"--{each.name.replace('_', '-')} is {low:g} to {high:g}.")

    def voting_by(self, vote: str) -> "PatchSettings":
        return replace(self, vote=vote)
