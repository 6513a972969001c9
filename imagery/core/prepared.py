"""Files derived from pretrained weights, made once for all of a user's homes.

Another process makes them, so that this one never has to load torch.
"""

import hashlib
import subprocess
import sys
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import msgspec
from filelock import FileLock
from platformdirs import user_cache_path

from parcelsight.errors import ParcelsightError, SetupError
from parcelsight.extras import NEEDS_TORCH
from parcelsight.progress import stage

# Raised when the makers write other files, which must still give the same vectors.
EDITION = 1


def prepared_file(maker: str, order: Any, description: str) -> Path:
    """What the module `maker` writes for this order."""
    text = msgspec.json.encode(order).decode()
    name = hashlib.sha256(f"{EDITION} {maker} {text}".encode()).hexdigest()[:20]
    file = user_cache_path("parcelsight", ensure_exists=True) / "prepared" / name
    if file.exists():
        return file
    if not find_spec("torch"):
        raise SetupError(NEEDS_TORCH)
    file.parent.mkdir(exist_ok=True)
    with FileLock(file.with_suffix(".lock")), stage(description):
        if not file.exists():
            command = [sys.executable, "-P", "-m", maker, str(file.with_suffix(".draft"))]
            done = subprocess.run(command, input=text, capture_output=True, text=True)
            if done.returncode:
                cause = done.stderr.strip().rpartition("\n")[2]
                raise SetupError(f"{description} failed. {cause or 'Memory may have run out.'}")
            file.with_suffix(".draft").replace(file)
    return file


def serve_order(make: Callable[[Any, Path], None], kind: Any) -> None:
    """The main program of a maker."""
    try:
        make(msgspec.json.decode(sys.stdin.read(), type=kind), Path(sys.argv[1]))
    except ParcelsightError as error:
        sys.exit(str(error))
