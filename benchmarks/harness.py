"""Runs the product as its users do, in a home of its own, and times it."""

import json
import os
import re
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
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

    def measure(self, *args: object) -> tuple[dict[str, Any], float, float]:
        """A command's summary, its seconds, and its peak gigabytes added to the database's."""
        started, database = time.perf_counter(), 0
        with tempfile.TemporaryFile() as printed:
            process = subprocess.Popen(
                self.command(*args, "--json"), env=self.environment, stdout=printed
            )
            while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
                database = max(database, self._database_kilobytes())
                time.sleep(0.05)
            seconds, process.returncode = time.perf_counter() - started, ended[1]
            if process.returncode:
                raise subprocess.CalledProcessError(process.returncode, args)
            printed.seek(0)
            return json.load(printed), seconds, (ended[2].ru_maxrss + database) / 2**20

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

    @property
    def _server(self) -> str:
        return (self.home / "postgres/postmaster.pid").read_text().split()[0]

    def _database_kilobytes(self) -> int:
        """Each process's own memory, and once what they share."""
        own, shared = 0, 0
        for child in Path(f"/proc/{self._server}/task/{self._server}/children").read_text().split():
            with suppress(OSError):
                sizes = dict(
                    re.findall(r"Rss(\w+):\s+(\d+)", Path(f"/proc/{child}/status").read_text())
                )
                own, shared = (
                    own + int(sizes.get("Anon", 0)),
                    max(shared, int(sizes.get("Shmem", 0))),
                )
        return own + shared

    def _cpu_seconds(self) -> float:
        children = resource.getrusage(resource.RUSAGE_CHILDREN)
        ticks = Path(f"/proc/{self._server}/stat").read_text().split()[13:17]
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
