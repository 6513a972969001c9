"""Importing generated outlines with 30 attributes, beside ogr2ogr and GeoDjango's LayerMapping."""

import os
import subprocess
import sys
from pathlib import Path
from statistics import median

import geopandas
import numpy as np
import pyogrio
import shapely

from benchmarks.harness import Installation, installation, show
from valuation.core.town.layout import CRS, outlines
from valuation.core.town.market import generate_town, office_roll

PARCELS, ATTRIBUTES, ROUNDS = 200_000, 30, 3
# Real outlines have more corners than a rectangle.
METRES_BETWEEN_CORNERS = 10


def write_county(path: Path) -> None:
    town, rng = generate_town(PARCELS, seed=11), np.random.default_rng(11)
    roll = office_roll(town, seed=11)
    kinds = [
        lambda: rng.integers(0, 9, PARCELS),
        lambda: rng.lognormal(4, 1, PARCELS).round(1),
        lambda: rng.choice(["brick", "timber frame", "stucco", "stone veneer"], PARCELS),
    ]
    for number in range(ATTRIBUTES - roll.shape[1]):
        roll[f"feature_{number}"] = kinds[number % len(kinds)]()
    shapes = shapely.segmentize(outlines(town), METRES_BETWEEN_CORNERS)
    geopandas.GeoDataFrame(roll, geometry=shapes, crs=CRS).to_file(path, use_arrow=True)


def with_ogr2ogr(installed: Installation, path: Path, table: str) -> float:
    sockets = installed.run("database", "status")["socket_folder"]
    target = f"PG:host={sockets} user=parcelsight dbname=parcelsight"
    with installed.timed() as cost:
        subprocess.run(
            [
                "ogr2ogr",
                target,
                path,
                "-nln",
                table,
                "-t_srs",
                "EPSG:4326",
                "--config",
                "PG_USE_COPY",
                "YES",
            ],
            check=True,
        )
    return cost.seconds


def layer_mapping(path: str) -> None:
    """Runs in a process of its own, as the other two do."""
    os.environ["DJANGO_SETTINGS_MODULE"] = "parcelsight.settings"
    import django
    import rasterio  # noqa: F401  (tells the bundled GDAL where its projections are)

    django.setup()
    from django.contrib.gis.db import models
    from django.contrib.gis.utils import LayerMapping
    from django.db import connection

    info = pyogrio.read_info(path)
    kinds = {"i": models.BigIntegerField, "f": models.FloatField, "O": models.TextField}
    fields = {
        f"the_{name}": kinds[np.dtype(kind).kind](null=True)
        for name, kind in zip(info["fields"], info["dtypes"], strict=True)
    }
    meta = type("Meta", (), {"app_label": "parcels"})
    model = type(
        "Mapped",
        (models.Model,),
        {"__module__": __name__, "Meta": meta, "shape": models.PolygonField(), **fields},
    )
    with connection.schema_editor() as editor:
        editor.create_model(model)
    mapping = {name: name.removeprefix("the_") for name in fields} | {"shape": "POLYGON"}
    LayerMapping(model, path, mapping).save(strict=True)
    assert model.objects.count() == PARCELS


def main() -> None:
    ours, ogr2ogr = [], []
    for round_number in range(ROUNDS):
        with installation() as installed:
            path = installed.folder / "county.gpkg"
            write_county(path)
            with installed.timed() as cost:
                assert installed.run("import_data", path)["added"] == PARCELS
            ours.append(cost.seconds)
            ogr2ogr.append(with_ogr2ogr(installed, path, "copied"))
            if round_number == 0:
                with installed.timed() as mapped:
                    subprocess.run(
                        [sys.executable, "-m", "benchmarks.import_speed", path],
                        env=installed.environment,
                        check=True,
                    )
    times = {
        "parcelsight": median(ours),
        "ogr2ogr": median(ogr2ogr),
        "LayerMapping": mapped.seconds,
    }
    show(
        f"{PARCELS:,} outlines",
        [
            {"tool": tool, "seconds": took, "times ours": took / median(ours)}
            for tool, took in times.items()
        ],
    )


if __name__ == "__main__":
    layer_mapping(sys.argv[1]) if sys.argv[1:] else main()
