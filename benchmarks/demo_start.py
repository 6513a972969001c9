"""Seconds until the demo's map answers: in a new home, and again after a database stop."""

import json
import subprocess
import tempfile
import time
from pathlib import Path

import urllib3

from benchmarks.harness import Installation, show


def seconds_to_answer(installed: Installation) -> float:
    started, command = time.perf_counter(), installed.command("demo", "--port=0", "--json")
    with subprocess.Popen(command, env=installed.environment, stdout=subprocess.PIPE) as server:
        try:
            urllib3.request("GET", json.loads(server.stdout.readline())["url"], timeout=60)
            return time.perf_counter() - started
        finally:
            server.terminate()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        installed, rows = Installation(Path(folder)), []
        for start in ("first", "second"):
            rows.append({"start": start, "seconds": seconds_to_answer(installed)})
            installed.run("database", "stop")
    show("The demo", rows)
