"""Finds an encoder's weights, in a folder or on Hugging Face."""

import hashlib
import os
from pathlib import Path

from imagery.core.encoders import Encoder
from parcelsight.errors import SetupError

FILE_NAME = "model.safetensors"


def weights_file(encoder: Encoder) -> Path:
    """Checked against the pinned hash, since stored vectors are filed under it."""
    folder = os.environ.get("PARCELSIGHT_WEIGHTS")
    path = Path(folder, encoder.checkpoint, FILE_NAME) if folder else _download(encoder)
    if not path.is_file():
        raise SetupError(f"There is no {path}. Copy it from {_page(encoder)}.")
    with path.open("rb") as file:
        if hashlib.file_digest(file, "sha256").hexdigest() != encoder.sha256:
            raise SetupError(
                f"{path} is not the expected file. Fetch it again from {_page(encoder)}."
            )
    return path


def _download(encoder: Encoder) -> Path:
    from huggingface_hub import hf_hub_download
    from huggingface_hub.utils import disable_progress_bars, logging

    disable_progress_bars()
    logging.set_verbosity_error()
    try:
        return Path(
            hf_hub_download(f"timm/{encoder.checkpoint}", FILE_NAME, revision=encoder.revision)
        )
    except Exception as error:  # the hub passes on its HTTP client's errors beside its own
        raise SetupError(
            f"Could not download {_page(encoder)} ({type(error).__name__}). Without internet, save "
            f"it as FOLDER/{encoder.checkpoint}/{FILE_NAME} and set PARCELSIGHT_WEIGHTS to FOLDER."
        ) from error


def _page(encoder: Encoder) -> str:
    return f"https://huggingface.co/timm/{encoder.checkpoint}/blob/{encoder.revision}/{FILE_NAME}"
