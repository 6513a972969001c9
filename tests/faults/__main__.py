"""The fault test: `python -m tests.faults`. It prints its counts, and each fault that it finds."""

import argparse
import json
import os
import signal
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

import django


@contextmanager
def small_disk(folder):
    """Yields why the folder is not a file system of its own, if it is not."""
    folder.mkdir()
    command = ["mount", "-t", "tmpfs", "-o", "size=512m", "tmpfs", folder]
    mounted = subprocess.run(command, capture_output=True, text=True)
    try:
        yield mounted.returncode and f"No tmpfs could be mounted: {mounted.stderr.splitlines()[0]}"
    finally:
        if not mounted.returncode:
            subprocess.run(["umount", "--lazy", folder], check=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=100, help="of commands")
    parser.add_argument("--others", type=int, default=20, help="trials of each other kind")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", nargs="+", metavar="STEP", help="the steps to disturb")
    options = parser.parse_args()
    # So that it still stops its database and unmounts its disk.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with tempfile.TemporaryDirectory(prefix="parcelsight-faults-") as name:
        folder = Path(name)
        with small_disk(folder / "disk") as no_small_disk:
            for variable in ("DATABASE_URL", "PARCELSIGHT_STORAGE"):
                os.environ.pop(variable, None)
            os.environ["PARCELSIGHT_HOME"] = str(folder / "disk/home")
            os.environ["DJANGO_SETTINGS_MODULE"] = "parcelsight.settings"
            django.setup()
            from tests.faults.campaign import run_campaign

            report = run_campaign(folder, options, may_fill_disk=not no_small_disk)
    print(json.dumps(report | {"skipped": no_small_disk or None}, indent=2))
    sys.exit(bool(report["faults"]))


if __name__ == "__main__":
    main()
