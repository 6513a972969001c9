"""Seconds until the demo's map answers: in a new home, and again after a database stop."""

import tempfile
import time
from pathlib import Path

from benchmarks.harness import Installation, show
from benchmarks.interfaces import serving

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        installed, rows = Installation(Path(folder)), []
        for start in ("first", "second"):
            started = time.perf_counter()
            with serving(installed, "demo"):
                rows.append({"start": start, "seconds": time.perf_counter() - started})
            installed.run("database", "stop")
    show("The demo", rows)
