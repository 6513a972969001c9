"""An office's work on a small generated town, from an empty home to a restore."""

import shutil
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import geopandas
import pandas as pd

from operations.core.town.files import TownFiles, write_town
from operations.core.town.market import generate_town
from parcelsight.database.schema import using_database
from parcelsight.failures import plain_failures
from valuation.models import Run
from valuation.services.publishing import freeze_run, publish_run

PARCELS, READY_MADE_CHIPS = 90, 12
FORMATS = ["csv", "xlsx", "gpkg", "geojson"]
ENCODER = "dinov2-small:168px:8layers"


@dataclass(frozen=True)
class Step:
    name: str
    work: object
    # It commits batch by batch. Every other step is all or nothing.
    resumes: bool = False
    output: Path | None = None
    in_empty_home: bool = False
    # Undisturbed work that comes first.
    prepare: tuple = ()


def write_inputs(folder):
    folder.mkdir()
    files = write_town(generate_town(PARCELS, 1), folder, 1)
    sales = pd.read_csv(files.sales, dtype="str")
    sales.iloc[: len(sales) * 3 // 4].to_csv(folder / "first_sales.csv", index=False)
    roll = geopandas.read_file(files.roll, ignore_geometry=True)
    wrong = roll.assign(living_area=roll["living_area"].to_numpy()[::-1])
    wrong.assign(id=wrong["id"].mask(wrong.index < 5, "X" + wrong["id"])).to_csv(
        folder / "wrong.csv", index=False
    )
    (folder / "other_photos").mkdir()
    shutil.copy(min(files.photos.iterdir()), folder / "other_photos" / f"{roll['id'].max()}.jpg")
    (folder / "chips").mkdir()
    for photo in sorted(files.photos.iterdir())[:READY_MADE_CHIPS]:
        shutil.copy(photo, folder / "chips")


def steps(inputs, outputs):
    files, early = TownFiles(inputs), inputs / "early.backup"
    publish, freeze = (partial(_release, action) for action in (publish_run, freeze_run))
    first_run = (
        ["import_data", inputs / "first_sales.csv"],
        ["train_price", "--model=hedonic"],
        ["estimate"],
        publish,
    )

    def writing(name, command, file, *options):
        return Step(name, [command, outputs / file, *options], output=outputs / file)

    return [
        Step("first_command", ["import_data", files.roll], in_empty_home=True),
        Step("import_data", ["import_data", files.sales], prepare=first_run),
        Step(
            "undo_data",
            ["undo_import", "4"],
            prepare=(["import_data", inputs / "wrong.csv", "--confirm"],),
        ),
        Step("import_tiles", ["import_tiles", inputs / "chips"]),
        Step("revalue", ["revalue"], resumes=True, prepare=(["backup", early],)),
        Step("fetch_tiles", ["fetch_tiles", files.orthophoto, "--metres=45"], resumes=True),
        Step("import_photos", ["import_photos", files.photos, "--manifest", files.manifest]),
        Step(
            "undo_photos",
            ["undo_import", "8"],
            prepare=(["import_photos", inputs / "other_photos"],),
        ),
        Step("extract_features", ["extract_features", "--encoder", ENCODER], resumes=True),
        Step("train_condition", ["train_condition", "--method=linear"]),
        Step("train_price", ["train_price", "--model=hedonic"]),
        Step("train_discount", ["train_discount"]),
        Step("estimate", ["estimate"]),
        Step("publish", publish),
        Step("freeze", freeze),
        *(writing(f"export_{kind}", "export_estimates", f"roll.{kind}") for kind in FORMATS),
        writing("backup", "backup", "town.backup", "--overwrite"),
        Step("restore_over", ["restore", early, "--overwrite"]),
        Step("restore", ["restore", early, "--overwrite"], in_empty_home=True),
    ]


def _release(action):
    """As the run's page does it, for the first run of the latest price model."""
    with plain_failures(), using_database():
        action(run=Run.objects.order_by("-price_model_id", "pk").first())
