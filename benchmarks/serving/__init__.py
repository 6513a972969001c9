"""The web server's speed on a loaded county: `python -m benchmarks.serving HOME [PART …]`.

It leaves the county changed: with a second run, published and frozen, and with some overrides,
reviews and a photo.
"""

import subprocess
import sys
from pathlib import Path

from benchmarks.harness import ROOT

PARTS = ("estimates", "tiles", "publication", "pages")


def measure(home: Path, parts: tuple[str, ...] = PARTS) -> None:
    """Prints Markdown. It works in a process of its own, since Django serves one home a process."""
    subprocess.run([sys.executable, "-m", __name__, home.resolve(), *parts], cwd=ROOT, check=True)
