"""Other people's programs, against a live server."""

import os
import re
import subprocess
import sys

import pandas as pd
import pytest
from django.core.management import call_command

from tests.helpers import run
from tests.valuation.api.town import API, STACK, TOWN, listed

# In a process of its own, as GDAL keeps the server's thread from running while it waits.
READ_WITH_GDAL = """
import json, sys, pyogrio
address, folder, box = sys.argv[1:]
for name, layer, options in [
    ("all", "estimates", {}),
    ("points", "estimate-points", {}),
    ("box", "estimates", {"bbox": tuple(json.loads(box))}),
]:
    frame = pyogrio.read_dataframe(address, layer=layer, PAGE_SIZE=50, **options)
    frame.assign(kind=frame.geom_type).to_wkt().to_parquet(f"{folder}/{name}.parquet")
"""


def test_gdal_reads_every_page_of_the_layers(api, origin, tmp_path):
    login = api.defaults["HTTP_AUTHORIZATION"].replace("Token ", "token:")
    subprocess.run(
        [
            sys.executable,
            "-c",
            READ_WITH_GDAL,
            f"OAPIF:{origin}{API}ogc/",
            tmp_path,
            str(list(STACK)),
        ],
        env=os.environ | {"GDAL_HTTP_USERPWD": login, "no_proxy": "127.0.0.1"},
        check=True,
    )
    every, points, boxed = (
        pd.read_parquet(tmp_path / f"{name}.parquet") for name in ("all", "points", "box")
    )
    expected = pd.DataFrame(listed(api).values())
    for layer, kind in ((every, "MultiPolygon"), (points, "Point")):
        assert layer["id"].tolist() == expected["id"].tolist()
        assert set(layer["kind"].dropna()) == {kind}
        for name in ("price", "discount", "sale_ratio"):
            assert layer[name].tolist() == pytest.approx(expected[name].tolist(), nan_ok=True)
    assert boxed["id"].tolist() == ["U/1", "U/2"]
    assert (boxed["price"].count(), boxed["price"].dtype) == (0, "float64")


def test_the_openapi_document_is_valid(tmp_path):
    call_command("spectacular", "--validate", "--fail-on-warn", "--file", tmp_path / "schema.yml")
    assert "/{slug}/parcels/{id}/estimate/" in (tmp_path / "schema.yml").read_text()


def test_schemathesis_finds_no_error_and_no_mismatch(origin, tmp_path):
    token = run("create_token", "fuzzer", "--may-upload", TOWN)["token"]
    (tmp_path / "schemathesis.toml").write_text(
        '[parameters]\n"path.slug" = "town"\n"path.id" = "000001"\n"query.run" = ""\n'
    )
    checks = ["status_code", "content_type", "response_headers", "response_schema"]
    result = subprocess.run(
        [
            *(
                sys.executable,
                "-m",
                "schemathesis.cli",
                "run",
                f"{origin}/api/v1/schema/?format=json",
            ),
            f"--header=Authorization: Token {token}",
            f"--checks=not_a_server_error,{','.join(f'{check}_conformance' for check in checks)}",
            *("--phases=examples,fuzzing", "--max-examples=12", "--seed=0"),
            *("--generation-database=none", "--suppress-health-check=all", "--no-color"),
        ],
        cwd=tmp_path,
        env=os.environ | {"no_proxy": "127.0.0.1"},
        capture_output=True,
        text=True,
    )
    assert result.returncode == 0, result.stdout + result.stderr
    assert re.search(r"Selected: (\d\d+)/\1\s+Tested: \1\b", result.stdout), result.stdout
