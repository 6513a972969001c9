"""Importing generated outlines with 30 attributes, beside ogr2ogr and GeoDjango's LayerMapping."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import geopandas
import numpy as np
import pyogrio
import shapely

from benchmarks.harness import Installation, installation, show
from operations.core.town.layout import CRS, outlines
from operations.core.town.market import generate_town, office_roll
from parcelsight.database.cluster import Cluster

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
    geopandas.GeoDataFrame(roll, geometry=shapes, crs=CRS).to_file(
        path, use_arrow=True, VERSION="1.2"
    )


def with_ogr2ogr(installed: Installation, path: Path) -> None:
    target = f"PG:host={Cluster(installed.home).sockets} user=parcelsight dbname=parcelsight"
    subprocess.run(
        ["ogr2ogr", target, path, "-t_srs", "EPSG:4326", "--config", "PG_USE_COPY", "YES"],
        check=True,
    )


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


def with_parcelsight(installed: Installation, path: Path) -> None:
    assert installed.run("import_data", path)["added"] == PARCELS


def beside_another_town(path: Path) -> float:
    """Tables that hold something keep their indexes and foreign keys during the load."""
    with installation() as installed:
        installed.run(
            "import_data",
            installed.save(office_roll(generate_town(10, 0), 0), "other.csv"),
            "--jurisdiction=other",
        )
        with installed.timed() as cost:
            installed.run("import_data", path, "--jurisdiction=county")
    return cost.seconds


def with_layer_mapping(installed: Installation, path: Path) -> None:
    subprocess.run(
        [sys.executable, "-m", "benchmarks.import_speed", path],
        env=installed.environment,
        check=True,
    )


def seconds(tool: Callable[[Installation, Path], None], path: Path) -> float:
    """Each gets a new database, so that none finds it warmed by another."""
    with installation() as installed, installed.timed() as cost:
        tool(installed, path)
    return cost.seconds


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "county.gpkg")
        write_county(path)
        rounds = [
            [
                seconds(with_parcelsight, path),
                beside_another_town(path),
                seconds(with_ogr2ogr, path),
            ]
            for _ in range(ROUNDS)
        ]
        ours, second, ogr2ogr = np.median(rounds, axis=0)
        times = {
            "parcelsight": ours,
            "parcelsight, beside another town": second,
            "ogr2ogr": ogr2ogr,
            "LayerMapping": seconds(with_layer_mapping, path),
        }
    show(
        f"{PARCELS:,} outlines",
        [
            {"tool": tool, "seconds": took, "times ours": took / ours}
            for tool, took in times.items()
        ],
    )


if __name__ == "__main__":
    layer_mapping(sys.argv[1]) if sys.argv[1:] else main()
