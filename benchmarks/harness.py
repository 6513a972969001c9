"""Runs the product as its users do, in a home of its own, and times it."""

import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

ROOT = Path(__file__).resolve().parent.parent
DATA = Path(os.environ.get("PARCELSIGHT_DATA", ROOT.parent / "shared" / "data"))


@dataclass
class Cost:
    seconds: float = 0
    cpu_seconds: float = 0


@dataclass
class Installation:
    folder: Path

    @property
    def home(self) -> Path:
        return self.folder.resolve() / "home"

    @property
    def environment(self) -> dict[str, str]:
        return os.environ | {"PARCELSIGHT_HOME": str(self.home), "DATABASE_URL": ""}

    def command(self, *args: object) -> list[str]:
        return [sys.executable, str(ROOT / "manage.py"), *map(str, args)]

    def run(self, *args: object) -> dict[str, Any]:
        done = subprocess.run(
            self.command(*args, "--json"), env=self.environment, stdout=subprocess.PIPE, check=True
        )
        return json.loads(done.stdout)

    def save(self, frame: pd.DataFrame, name: str) -> Path:
        frame.to_csv(self.folder / name, index=False)
        return self.folder / name

    @contextmanager
    def timed(self) -> Iterator[Cost]:
        """The CPU time counts every process started inside the block, and the database's."""
        cost, started, cpu = Cost(), time.perf_counter(), self._cpu_seconds()
        yield cost
        cost.seconds = time.perf_counter() - started
        time.sleep(0.3)  # lets the database collect its finished backends
        cost.cpu_seconds = self._cpu_seconds() - cpu

    def _cpu_seconds(self) -> float:
        children = resource.getrusage(resource.RUSAGE_CHILDREN)
        server = (self.home / "postgres/postmaster.pid").read_text().split()[0]
        ticks = Path(f"/proc/{server}/stat").read_text().split()[13:17]
        return (
            children.ru_utime + children.ru_stime + sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")
        )


@contextmanager
def installation() -> Iterator[Installation]:
    with tempfile.TemporaryDirectory() as folder:
        installed = Installation(Path(folder))
        try:
            installed.run("create_token", "start")
            yield installed
        finally:
            installed.run("database", "stop")


def show(title: str, rows: list[dict[str, Any]]) -> None:
    print(f"\n{title}\n{pd.DataFrame(rows).round(4).to_string(index=False)}", flush=True)
