import json
import os
import subprocess
import sys
from pathlib import Path
from urllib.parse import quote

import geopandas
import numpy as np
import pytest
import shapely
from django.core.files.uploadedfile import UploadedFile
from django.db import connection

from parcels.core import limits
from parcels.services.uploads import keep_upload
from parcelsight.errors import InputError
from tests.helpers import run
from tests.limits.oversized import FILES, zipped

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="module")
def answers(django_db_setup, tmp_path_factory):
    folder = tmp_path_factory.mktemp("oversized")
    for name, (make, _) in FILES.items():
        make(folder / name)
    database = {key: quote(str(value), safe="") for key, value in connection.settings_dict.items()}
    environment = os.environ | {
        "DJANGO_SETTINGS_MODULE": "parcelsight.settings",
        "PARCELSIGHT_HOME": str(folder / "home"),
        "DATABASE_URL": "postgres://{USER}:{PASSWORD}@{HOST}:{PORT}/{NAME}".format(**database),
        # Arrow's own allocator reserves gigabytes that it never uses.
        "ARROW_DEFAULT_MEMORY_POOL": "system",
        # Each thread's stack counts against the cap.
        "OMP_NUM_THREADS": "2",
    }
    command = [sys.executable, "-X", "faulthandler", "-m", "tests.limits.capped", folder]
    done = subprocess.run(command, cwd=ROOT, env=environment, capture_output=True, text=True)
    for name in FILES:
        (folder / name).unlink()
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


@pytest.mark.django_db
@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux enforces the cap on memory.")
@pytest.mark.parametrize("name", FILES)
def test_commands_and_the_site_refuse_with_little_memory(answers, name):
    given = [str(answer) for file, answer in answers if file == name]
    assert given
    for answer in given:
        assert f"over the limit of {FILES[name][1]}." in answer


@pytest.mark.django_db
@pytest.mark.parametrize("suffix", ["gpkg", "parquet", "csv"])
def test_the_vertices_of_a_table_are_counted_together(tmp_path, monkeypatch, suffix):
    circles = shapely.buffer(shapely.points([(-93, 42), (-93.01, 42)]), 0.001)
    table = geopandas.GeoDataFrame({"id": ["1", "2"]}, geometry=circles, crs=4326)
    path = tmp_path / f"roll.{suffix}"
    {"gpkg": table.to_file, "parquet": table.to_parquet, "csv": table.to_csv}[suffix](path)
    monkeypatch.setattr(limits.VERTICES, "most", 50)
    with pytest.raises(InputError, match="limit of 50 vertices"):
        run("import_data", path)


@pytest.mark.django_db
def test_a_long_outline_with_one_fault_is_still_repaired(write):
    angles = np.linspace(0, 2 * np.pi, 5000)
    eight = shapely.Polygon(np.column_stack([np.cos(angles), np.sin(2 * angles)]) / 100 + 40)
    summary = run("import_data", write(f'id,wkt\n1,"{eight.wkt}"\n'))
    assert (summary["stored"]["located"], summary["warnings"][0]["count"]) == (1, 1)


@pytest.mark.django_db
@pytest.mark.parametrize("name", ["a.zip", "a.xlsx"])
def test_a_member_that_is_larger_than_it_says_is_not_read(tmp_path, name):
    zipped("a.csv", b"id\n" + b"1\n" * 1000, declared=5)(tmp_path / name)
    with pytest.raises(InputError, match="damaged"):
        run("import_data", tmp_path / name)


def test_an_upload_is_measured_before_it_is_kept():
    with pytest.raises(InputError, match="limit of 2 GB"):
        keep_upload(file=UploadedFile(name="a.csv", size=2 * limits.GB + 1), user_id=1)


def test_the_manual_states_every_limit():
    manual = (ROOT / "docs" / "limits.md").read_text()
    stated = [limit for limit in vars(limits).values() if isinstance(limit, limits.Limit)]
    assert [str(limit) for limit in stated if str(limit) not in manual] == []
