import json
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.skipif(sys.platform != "linux", reason="The fault test follows processes in /proc.")
def test_kills_a_full_disk_and_two_writers_spoil_nothing():
    """A sample of `python -m tests.faults`, which disturbs every step many times."""
    steps = ["first_command", "import_data", "undo_data", "revalue"]
    command = [sys.executable, "-m", "tests.faults", "--kills=4", "--others=1", "--only", *steps]
    done = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    report = json.loads(done.stdout)
    assert report["kills"] == dict.fromkeys(steps, 1)
    assert len(report["trials"]) == (3 if report["skipped"] else 4)
