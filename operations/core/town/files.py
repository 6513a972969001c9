"""Writes the town as the files that an office would have."""

from pathlib import Path

import geopandas
import numpy as np
import pandas as pd

from operations.core.town.facades import draw_facade
from operations.core.town.layout import CRS, outlines
from operations.core.town.market import ROLL_YEAR, office_roll, recorded_sales
from operations.core.town.orthophoto import write_orthophoto
from parcelsight.progress import track

PHOTOGRAPHED_SHARE, LABELLED_SHARE = 0.75, 0.45


class TownFiles:
    def __init__(self, folder: Path) -> None:
        self.roll = folder / "generated_roll.gpkg"
        self.sales = folder / "generated_sales.csv"
        self.orthophoto = folder / "generated_orthophoto.tif"
        self.photos = folder / "generated_photos"
        self.manifest = folder / "generated_manifest.csv"


def write_town(town: pd.DataFrame, folder: Path, seed: int, pictures: bool = True) -> TownFiles:
    files = TownFiles(folder)
    roll = geopandas.GeoDataFrame(office_roll(town, seed), geometry=outlines(town), crs=CRS)
    roll.to_file(files.roll, use_arrow=True)
    recorded_sales(town, seed).to_csv(files.sales, index=False)
    if pictures:
        write_orthophoto(town, files.orthophoto, seed)
        _write_photos(town, files, np.random.default_rng([seed, 4]))
    return files


def _write_photos(town: pd.DataFrame, files: TownFiles, rng: np.random.Generator) -> None:
    shown = town[rng.random(len(town)) < PHOTOGRAPHED_SHARE]
    manifest = pd.DataFrame(
        {
            "file": shown["id"] + "_front.jpg",
            "id": shown["id"],
            "grade": shown["condition"].where(rng.random(len(shown)) < LABELLED_SHARE),
            "taken": f"{ROLL_YEAR - 2}-01-15",
        }
    )
    files.photos.mkdir(exist_ok=True)
    houses = zip(
        manifest["file"], shown["condition"], shown["storeys"], shown["living_area"], strict=True
    )
    for name, condition, storeys, area in track(houses, "Drawing houses", len(shown)):
        draw_facade(condition, storeys, area, rng).save(files.photos / name, quality=88)
    manifest.to_csv(files.manifest, index=False)
