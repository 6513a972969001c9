"""Finds pretrained weights, in a folder or on Hugging Face."""

import hashlib
import os
from dataclasses import dataclass
from pathlib import Path

from parcelsight.errors import SetupError
from parcelsight.home import home_folder

WEIGHTS, CONFIG, VOCABULARY = "model.safetensors", "config.json", "spiece.model"
TUNED = "tuned-encoders/"


@dataclass(frozen=True)
class Checkpoint:
    """`place` is a repository on Hugging Face, a folder's absolute path, or a tuned encoder."""

    place: str
    revision: str = "main"
    # The start of the weights' hash, or all of it. Stored vectors are filed under it.
    sha256: str = ""

    @property
    def name(self) -> str:
        return Path(self.place).name

    @property
    def folder(self) -> Path | None:
        """Tuned encoders are named relative to the home, which may move."""
        if self.place.startswith(TUNED):
            return home_folder() / "files" / self.place
        return Path(self.place) if Path(self.place).is_absolute() else None

    def weights(self) -> Path:
        path = self.file(WEIGHTS)
        if not sha256_of(path).startswith(self.sha256):
            raise SetupError(
                f"{path} is not the file that the stored vectors and models came from. Fetch it "
                f"again from {self._origin(WEIGHTS)}."
            )
        return path

    def file(self, name: str) -> Path:
        shelf = os.environ.get("PARCELSIGHT_WEIGHTS")
        if self.folder:
            path = self.folder / name
        else:
            path = Path(shelf, self.name, name) if shelf else self._download(name)
        if not path.is_file():
            raise SetupError(f"There is no {path}. Copy it from {self._origin(name)}.")
        return path

    def _download(self, name: str) -> Path:
        from huggingface_hub import hf_hub_download
        from huggingface_hub.utils import disable_progress_bars, logging

        disable_progress_bars()
        logging.set_verbosity_error()
        try:
            return Path(hf_hub_download(self.place, name, revision=self.revision))
        except Exception as error:  # the hub passes on its HTTP client's errors beside its own
            raise SetupError(
                f"Could not download {self._origin(name)} ({type(error).__name__}). Without "
                f"internet, save it as FOLDER/{self.name}/{name} and set PARCELSIGHT_WEIGHTS to "
                "FOLDER."
            ) from error

    def _origin(self, name: str) -> str:
        if self.folder:
            return "a backup, or where the model is published"
        return f"https://huggingface.co/{self.place}/blob/{self.revision}/{name}"


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


# All are licensed for commercial use: the ResNets under BSD-3-Clause or Apache-2.0, the rest
# under Apache-2.0.
SIGLIP_BASE = Checkpoint(
    "google/siglip-base-patch16-224",
    "7fd15f0689c79d79e38b1c2e2e2370a7bf2761ed",
    "2c63cb7d1f2e95ba501893cbb8faeb4ea9a3af295498d35097126228659c2af8",
)
DINOV2_SMALL = Checkpoint(
    "timm/vit_small_patch14_dinov2.lvd142m",
    "4610ca143709d58a633b6397a74412c2c3842454",
    "04d27f3400d059fc0cfd7d17dd1909a75bf3ea8fb3eeb48b97cb99e57ee20081",
)
INCEPTION_V3 = Checkpoint(
    "timm/inception_v3.tv_in1k",
    "393d84cc85c467d8fbc0dc81a65c04e87a32572c",
    "9c452c63a67fd03a38a78c401ba12d4be0e926df63c93403de3a29f6df20fefb",
)
RESNET_18 = Checkpoint(
    "timm/resnet18.a1_in1k",
    "491b427b45c94c7fb0e78b5474cc919aff584bbf",
    "80c49dee3da4822c009c5a7fe591e9223c5a2cfcf95a4067ca4dfb5a7b89c612",
)
RESNET_50 = Checkpoint(
    "timm/resnet50.tv_in1k",
    "78f3ecfdb38e06d9b8397f662e7ab8fee96026fa",
    "5d061a3c593d795bfe682d9b152bafbcf550579873492def3515b46db1189888",
)
