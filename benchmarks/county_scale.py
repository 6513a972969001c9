"""Every command, route and page on generated counties. Arguments are the counties' sizes.

The largest needs about 45 GB of free space in the temporary folder.
"""

import subprocess
import sys
import time
from itertools import pairwise
from pathlib import Path

import pandas as pd

from benchmarks import serving
from benchmarks.county.files import CHANGED_PARCELS, CountyFiles
from benchmarks.county.recovery import time_recovery
from benchmarks.harness import ROOT, Installation, installation, show

SIZES = (24_000, 240_000, 2_400_000)
MAX_MINUTES, MAX_GIGABYTES, MAX_GROWTH, MAX_SHARE_AGAIN = 30, 6, 12, 0.1
MAIN_JOB = (
    "import_data, roll",
    "import_data, sales",
    "train_price",
    "train_discount",
    "estimate",
    "export_estimates, CSV",
)
AGAIN = f"estimate, after {CHANGED_PARCELS:,} changes"


def time_commands(installed: Installation, size: int) -> pd.DataFrame:
    """By command, its `seconds` and `gigabytes`."""
    folder, files, costs = installed.folder, CountyFiles.within(installed.folder), {}

    def measure(name: str, *args: object) -> dict:
        summary, *costs[name] = installed.measure(name.split(",")[0], *args)
        print(
            f"{size:,} parcels, {name}: {costs[name][0]:.1f} s, {costs[name][1]:.2f} GB", flush=True
        )
        return summary

    _run_module(installed, "benchmarks.county.files", size, folder)
    measure("import_data, roll", files.roll, "--jurisdiction=county")
    files.roll.unlink()
    measure("import_data, sales", files.sales)
    _run_module(installed, "benchmarks.county.vectors", files.seen_from_above)
    measure("extract_features, nothing new")
    trained = measure("train_price")
    show("Held out", [trained["held_out"] | {"pictures": trained["pictures"]["aerial"]["used"]}])
    measure("train_discount")
    assert measure("estimate")["with_price"] > 0.99 * size
    assert measure("export_estimates, CSV", folder / "out.csv")["rows"] == size
    measure("export_estimates, GeoPackage", folder / "out.gpkg")
    for path in folder.glob("out.*"):
        path.unlink()
    measure("ratio_study")
    measure(f"predict_price, {CHANGED_PARCELS:,} rows", files.corrections, folder / "predicted.csv")
    measure(f"import_data, {CHANGED_PARCELS:,} changes", files.corrections)
    assert measure(AGAIN)["unchanged"] == size - CHANGED_PARCELS
    return pd.DataFrame(costs, ["seconds", "gigabytes"]).T


def judge(costs: dict[int, pd.DataFrame], help_seconds: float) -> list[dict]:
    totals = {size: each.loc[list(MAIN_JOB), "seconds"].sum() for size, each in costs.items()}
    largest = costs[max(costs)]
    again = largest.at[AGAIN, "seconds"] / largest.at["estimate", "seconds"]
    figures = {
        "Import, training, estimates and export, minutes": (totals[max(costs)] / 60, MAX_MINUTES),
        "Peak memory of any command, GB": (largest["gigabytes"].max(), MAX_GIGABYTES),
        **{
            f"Time for {large:,} over that for {small:,}": (
                totals[large] / totals[small],
                MAX_GROWTH / 10 * large / small,
            )
            for small, large in pairwise(costs)
        },
        "Estimating again, as a share of a full run": (again, MAX_SHARE_AGAIN),
        "--help, seconds": (help_seconds, 1),
    }
    return [
        {"figure": name, "measured": value, "at most": most, "met": value <= most}
        for name, (value, most) in figures.items()
    ]


def _run_module(installed: Installation, name: str, *args: object) -> None:
    command = [sys.executable, "-m", name, *map(str, args)]
    subprocess.run(command, env=installed.environment, cwd=ROOT, check=True)


def _help_seconds(installed: Installation) -> float:
    """The slowest of the program's own help and every command's."""
    commands = {path.stem for path in ROOT.glob("*/management/commands/[a-z]*.py")}
    seconds = []
    for words in [[], *([name] for name in commands)]:
        started = time.perf_counter()
        command = installed.command(*words, "--help")
        subprocess.run(command, env=installed.environment, capture_output=True, check=True)
        seconds.append(time.perf_counter() - started)
    return max(seconds)


def _gigabytes_on_disk(home: Path) -> float:
    return sum(path.stat().st_size for path in home.glob("postgres/base/*/*")) / 2**30


if __name__ == "__main__":
    costs = {}
    for size in sorted(map(int, sys.argv[1:] or SIZES)):
        with installation() as installed:
            help_seconds = _help_seconds(installed)
            costs[size] = time_commands(installed, size)
            print(f"The database holds {_gigabytes_on_disk(installed.home):.1f} GB, with two runs.")
            serving.measure(installed.home)
            costs[size] = pd.concat([costs[size], time_recovery(installed)])
    for unit in ("seconds", "gigabytes"):
        table = pd.DataFrame({size: each[unit].round(2) for size, each in costs.items()})
        show(unit.capitalize(), table.reset_index(names="command").to_dict("records"))
    show("Against the targets", judge(costs, help_seconds))
