"""Whether a cluster gives the vectors of one process, and how memory grows with the chips.

The chips are generated. Encoding takes the same time and memory whatever they show.
"""

import argparse
import json
import os
import re
import signal
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import psycopg
from distributed import LocalCluster
from PIL import Image

from benchmarks.harness import Installation, installation, show
from parcelsight.database.cluster import Cluster

LOOPBACK: dict[str, Any] = {
    "host": "127.0.0.1",
    "dashboard_address": "127.0.0.1:0",
    "worker_dashboard_address": "127.0.0.1:0",
}


def add_chips(installed: Installation, slug: str, count: int) -> str:
    folder, rng = installed.folder / slug, np.random.default_rng(count)
    folder.mkdir()
    for number in range(count):
        ground = Image.fromarray(rng.integers(0, 255, (28, 28, 3), "uint8"))
        ground.resize((224, 224)).save(folder / f"{number}.jpg", quality=90)
    roll = installed.save(pd.DataFrame({"id": range(count), "rooms": 1}), f"{slug}.csv")
    where = f"--jurisdiction={slug}"
    installed.run("import_data", roll, where)
    installed.run("import_tiles", folder, where)
    return where


def encode(
    installed: Installation, *options: str, meanwhile: Callable[[], object] = lambda: None
) -> dict[str, Any]:
    """The peak is read from /proc, as the usual figure starts from this process's own."""
    command = installed.command("extract_features", "--json", *options)
    started, peak = time.monotonic(), 0
    with subprocess.Popen(command, env=installed.environment, stdout=subprocess.PIPE) as process:
        while process.poll() is None:
            found = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())
            peak = int(found[1]) if found else peak
            meanwhile()
            time.sleep(0.1)
        encoded = json.load(process.stdout)["encoded"]
    return {"encoded": encoded, "seconds": time.monotonic() - started, "peak MB": peak / 1024}


def take_vectors(database: psycopg.Connection) -> dict[str, bytes]:
    return dict(database.execute('DELETE FROM imagery_vector RETURNING picture_id, "values"'))


def on_cluster(installed: Installation, count: int, encoder: str) -> list[dict[str, Any]]:
    options = add_chips(installed, "cluster", count), f"--encoder={encoder}"
    warm_up = add_chips(installed, "warm-up", 1), options[1]
    settings = Cluster(installed.home).django_settings()
    names = {"host": "HOST", "port": "PORT", "user": "USER", "dbname": "NAME"}
    with (
        psycopg.connect(**{ours: settings[n] for ours, n in names.items()}, autocommit=True) as db,
        LocalCluster(n_workers=2, threads_per_worker=1, **LOOPBACK) as cluster,
    ):
        doomed = [cluster.workers[0].pid]

        def kill_midway() -> None:
            if doomed and db.execute("SELECT FROM imagery_vector").rowcount >= count // 3:
                os.kill(doomed.pop(), signal.SIGKILL)

        # The first use on a machine prepares the encoder.
        encode(installed, *warm_up)
        take_vectors(db)
        rows = [{"run": "one process", **encode(installed, *options), "same vectors": True}]
        alone, spread = take_vectors(db), (*options, f"--scheduler={cluster.scheduler_address}")
        for name, meanwhile in (("two workers", lambda: None), ("one of two killed", kill_midway)):
            cost = encode(installed, *spread, meanwhile=meanwhile)
            rows.append({"run": name, **cost, "same vectors": take_vectors(db) == alone})
    return rows


def memory(installed: Installation, count: int, encoder: str) -> dict[str, Any]:
    options = add_chips(installed, f"chips-{count}", count), f"--encoder={encoder}"
    first, second = (encode(installed, *options) for _ in range(2))
    return {
        "chips": count,
        **first,
        **{f"second run {n}": second[n] for n in ("encoded", "seconds")},
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[5_000, 50_000])
    parser.add_argument("--cluster-size", type=int, default=1_000)
    parser.add_argument("--encoder", default="default")
    given = parser.parse_args()
    with installation() as installed:
        show("On a cluster", on_cluster(installed, given.cluster_size, given.encoder))
        show("Memory", [memory(installed, size, given.encoder) for size in given.sizes])
