"""Every interface on generated towns without pictures. Arguments are the towns' sizes."""

import json
import re
import resource
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import pandas as pd
import urllib3

from benchmarks.harness import Installation, installation, show
from valuation.core.town.files import write_town
from valuation.core.town.market import generate_town

SIZES, SEED, REQUESTS = (2_000, 200_000), 23, 30


def time_commands(installed: Installation, town: pd.DataFrame) -> dict[str, float]:
    files, folder = write_town(town, installed.folder, SEED, pictures=False), installed.folder
    rows = installed.save(town[["id"]].head(1000), "rows.csv")
    commands = {
        "import_data, roll": ("import_data", files.roll),
        "import_data, sales": ("import_data", files.sales),
        "train_price": ("train_price",),
        "train_discount": ("train_discount",),
        "estimate": ("estimate",),
        "export_estimates, CSV": ("export_estimates", folder / "out.csv"),
        "predict_price, 1,000 rows": ("predict_price", rows, folder / "predicted.csv"),
        "ratio_study": ("ratio_study",),
    }
    seconds = {}
    for name, command in commands.items():
        with installed.timed() as cost:
            summary = installed.run(*command)
        seconds[name] = cost.seconds
        if name == "train_price":
            show(f"Held out, in a town of {len(town):,}", [summary["held_out"]])
    return seconds | {
        "peak memory, GB": resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 2**20
    }


@contextmanager
def serving(installed: Installation, command: str) -> Iterator[str]:
    with subprocess.Popen(
        installed.command(command, "--port=0", "--json"),
        env=installed.environment,
        stdout=subprocess.PIPE,
    ) as server:
        try:
            url = json.loads(server.stdout.readline())["url"]
            urllib3.request("GET", url)
            yield url
        finally:
            server.terminate()


def session_cookie(installed: Installation) -> str:
    script = (
        "from django.contrib.auth.models import User; from django.test import Client; c = Client();"
        "c.force_login(User.objects.create_superuser('timer')); print(c.cookies['sessionid'])"
    )
    printed = subprocess.check_output(
        installed.command("shell", "-c", script), env=installed.environment, text=True
    )
    return re.search(r"sessionid=\w+", printed)[0]


def time_pages(installed: Installation, town: pd.DataFrame) -> dict[str, float]:
    """Median milliseconds, over parcels picked at random."""
    headers, api = {"Cookie": session_cookie(installed)}, "api/v1/jurisdictions/default/"
    with serving(installed, "serve") as url:
        ids = town["id"].sample(REQUESTS, random_state=0)
        parcels = [
            urllib3.request("GET", f"{url}{api}parcels/{id}/", headers=headers).json() for id in ids
        ]
        places = np.array([(p["longitude"], p["latitude"]) for p in parcels]).T
        x, y = (places[0] + 180) / 360, (1 - np.arcsinh(np.tan(np.radians(places[1]))) / np.pi) / 2
        paths = {
            **{
                f"API {part}": [f"{api}parcels/{id}/{part}/" for id in ids]
                for part in ("estimate", "drivers", "comparables")
            },
            "API list of 100": [f"{api}parcels/"] * REQUESTS,
            **{
                f"tile, zoom {z}": [
                    f"{api}tiles/{z}/{int(a * 2**z)}/{int(b * 2**z)}.mvt"
                    for a, b in zip(x, y, strict=True)
                ]
                for z in (10, 14, 16)
            },
            "map page": ["map/default/"] * 5,
            "map search": [f"{api}parcels/?search={id}" for id in ids[:5]],
            "overview, sales, review": [f"j/default/{page}" for page in ("", "sales/", "review/")]
            * 3,
            "parcel page": [f"j/default/parcels/{id}/" for id in ids[:9]],
        }
        return {
            name: np.median([_milliseconds(url + path, headers) for path in each])
            for name, each in paths.items()
        }


def _milliseconds(url: str, headers: dict[str, str]) -> float:
    started = time.perf_counter()
    assert urllib3.request("GET", url, headers=headers, redirect=False, timeout=60).status == 200, (
        url
    )
    return 1000 * (time.perf_counter() - started)


if __name__ == "__main__":
    seconds, milliseconds = {}, {}
    for size in map(int, sys.argv[1:] or SIZES):
        with installation() as installed:
            town = generate_town(size, SEED)
            seconds[size], milliseconds[size] = (
                time_commands(installed, town),
                time_pages(installed, town),
            )
    for title, times in (("Seconds", seconds), ("Milliseconds", milliseconds)):
        show(title, pd.DataFrame(times).reset_index(names="parcels").to_dict("records"))
