"""An installation moves from the embedded database to an office's own and a bucket, and back."""

import os
from contextlib import contextmanager
from urllib.parse import urlsplit

import psycopg
import pytest

from tests.end_to_end.conftest import Shell
from tests.operations import earlier

# Were these to reach the text of a backup, they would change its numbers and dates.
ODD_SETTINGS = {"extra_float_digits": "-8", "DateStyle": "'SQL, DMY'", "bytea_output": "escape"}


def owned_by_a_plain_user(url):
    parts = urlsplit(url)
    with psycopg.connect(url, autocommit=True) as database:
        database.execute("CREATE ROLE assessor LOGIN PASSWORD 'only for tests'")
        database.execute(f"ALTER DATABASE {parts.path[1:]} OWNER TO assessor")
    return url.replace(f"{parts.username}:{parts.password}", "assessor:only%20for%20tests")


@contextmanager
def one_core():
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, [max(cores)])
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)


def figures(shell, folder, **variables):
    shell.json("export_estimates", folder / "exported.csv", **variables)
    shell.json("predict_price", earlier.ASKED, folder / "predicted.csv", **variables)
    return [(folder / name).read_bytes() for name in ("exported.csv", "predicted.csv")]


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="Cores cannot be chosen here.")
def test_figures_are_the_same_wherever_the_backup_goes(
    shell, tmp_path, new_external_database, new_bucket
):
    shell.json("restore", earlier.BACKUP)
    shell.json("train_price")
    first = shell.json("backup", tmp_path / "first.backup")
    expected = figures(shell, tmp_path)

    url, office = new_external_database(), Shell(tmp_path / "office")
    there = {"DATABASE_URL": owned_by_a_plain_user(url), **new_bucket().variables}
    status, _, errors = office.run("restore", tmp_path / "first.backup", **there)
    assert (status, errors.count("\n"), "CREATE EXTENSION postgis" in errors) == (1, 1, True)
    with psycopg.connect(url, autocommit=True) as database:
        database.execute("CREATE EXTENSION postgis")
    office.json("restore", tmp_path / "first.backup", **there)
    assert figures(office, tmp_path, **there) == expected

    with psycopg.connect(url, autocommit=True) as database:
        for name, value in ODD_SETTINGS.items():
            database.execute(f"ALTER ROLE assessor SET {name} = {value}")
    # The figures at the end come from this model, which another database and core count made.
    with one_core():
        office.json("train_price", **there)
    second = office.json("backup", tmp_path / "second.backup", **there)
    assert second["rows"] == first["rows"] + 1

    for model in shell.home.glob("files/models/*/*"):
        model.unlink()
    status, _, errors = shell.run("backup", tmp_path / "lacking.backup")
    assert (status, "lacks 3 files" in errors) == (1, True)
    assert shell.json("restore", tmp_path / "second.backup", "--overwrite")["replaced"]
    assert figures(shell, tmp_path) == expected
