"""Reads the settings that need more than a look-up, and names the variable that is wrong."""

import os
from importlib.util import find_spec
from typing import Any
from urllib.parse import urlsplit

from parcelsight.errors import SetupError


def storage() -> dict[str, Any]:
    address = os.environ.get("PARCELSIGHT_STORAGE")
    if not address:
        return {"BACKEND": "parcelsight.stores.folder.Folder"}
    parts = urlsplit(address)
    if parts.scheme != "s3" or not parts.netloc or "@" in parts.netloc:
        raise SetupError("Write PARCELSIGHT_STORAGE as s3://BUCKET or s3://BUCKET/FOLDER.")
    if not find_spec("storages"):
        raise SetupError(
            'A bucket needs its extra. In the project\'s folder, run: pip install ".[s3]"'
        )
    return {
        "BACKEND": "parcelsight.stores.bucket.Bucket",
        "OPTIONS": {"bucket_name": parts.netloc, "location": parts.path.strip("/")},
    }
