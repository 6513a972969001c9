"""Photos a second from files to stored grades, for the default and the published method.

Each is trained on a few graded photos. The clock covers importing new photos and the run that
grades them. The published network is trained for one epoch, which does not alter its speed.
"""

import subprocess

import pandas as pd

from benchmarks.datasets import socal_photos
from benchmarks.harness import DATA, installation, show

METHODS = {"default": [], "patch-convnet": ["--epochs=1"]}
TAUGHT_PER_GRADE, NEW_PHOTOS = 20, 400
USE = "ConditionModelRecord.objects.update(status='uncalibrated')"
PHOTOS = DATA / "socal/photos"


def speed(method: str, taught: pd.DataFrame, new: pd.DataFrame) -> float:
    with installation() as installed:
        parcels = pd.concat([taught, new])[["id"]].assign(year_built=1980)
        installed.run("import_data", installed.save(parcels, "roll.csv"), "--jurisdiction=socal")
        installed.run("import_photos", PHOTOS, "--manifest", installed.save(taught, "taught.csv"))
        installed.run("train_condition", "--method", method, *METHODS[method])
        # So short a training does not beat guessing, and would otherwise not be used.
        subprocess.run(
            installed.command("shell", "-v0", "-c", USE), env=installed.environment, check=True
        )
        installed.run("estimate")
        with installed.timed() as cost:
            installed.run("import_photos", PHOTOS, "--manifest", installed.save(new, "new.csv"))
            graded = installed.run("estimate")["with_condition"]
    if graded < len(taught) + len(new) / 2:
        raise SystemExit(f"{method} graded only {graded} parcels.")
    return len(new) / cost.seconds


if __name__ == "__main__":
    photos = (
        socal_photos().rename(columns={"picture": "file", "parcel": "id"}).dropna(subset="grade")
    )
    taught = photos.groupby("grade").head(TAUGHT_PER_GRADE)[["file", "id", "grade"]]
    new = photos.drop(taught.index).head(NEW_PHOTOS)[["file", "id"]]
    speeds = {method: speed(method, taught, new) for method in METHODS}
    show("Photos a second", [speeds | {"ratio": speeds["default"] / speeds["patch-convnet"]}])
