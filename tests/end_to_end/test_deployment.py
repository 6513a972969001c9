"""The wheel, the compose file, and the image's entry point, as far as they go without Docker."""

import ast
import json
import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path
from urllib.parse import urlsplit

import psycopg
import pytest
import urllib3
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tests.helpers import read_csv
from tests.programs import skip_unless_in_ci
from tests.samples import sales_table

ROOT = Path(__file__).parents[2]
PACKAGES = ["condition", "imagery", "operations", "parcels", "parcelsight", "valuation"]
DOCKERFILE = (ROOT / "Dockerfile").read_text()
PASSWORD = "it's 100% a/b@c"
PUBLIC = "values.example.org"


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """Where pip has put a wheel, built from what .dockerignore lets into an image."""
    source, target = map(tmp_path_factory.mktemp, ("source", "installed"))
    for name in re.findall("^!(.*)", (ROOT / ".dockerignore").read_text(), re.MULTILINE):
        (shutil.copytree if name in PACKAGES else shutil.copy)(ROOT / name, source / name)
    offline = ["--no-deps", "--no-index", "--no-build-isolation", "--compile"]
    command = [sys.executable, "-m", "pip", "install", "--quiet", *offline, "--target", target]
    subprocess.run([*command, source], check=True)
    return target


def files_under(root):
    paths = (path for package in PACKAGES for path in (root / package).rglob("[!.]*"))
    return {p.relative_to(root) for p in paths if p.is_file() and "__pycache__" not in p.parts}


def compose(*options, **variables):
    if not (program := shutil.which("docker-compose")):
        skip_unless_in_ci("docker-compose is not installed.")
    command = [program, f"--env-file={os.devnull}", *options, "config", "--format=json"]
    return subprocess.run(command, cwd=ROOT, env=variables, capture_output=True, text=True)


def instruction(pattern):
    return re.search(f"^{pattern} (.*)", DOCKERFILE, re.MULTILINE)[1]


def test_the_wheel_holds_every_file_of_the_packages(installed):
    assert files_under(installed) == files_under(ROOT)


def test_the_dependencies_are_what_the_code_imports():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    lines = re.findall(r"^\w.*", (ROOT / "requirements.txt").read_text(), re.MULTILINE)
    lines += [
        line
        for name in ("cluster", "demo", "s3")
        for line in project["optional-dependencies"][name]
    ]
    listed = {canonicalize_name(Requirement(line).name) for line in lines}
    modules = set()
    for path in (ROOT / path for path in files_under(ROOT) if path.suffix == ".py"):
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                names = [getattr(node, "module", alias.name) for alias in node.names]
                modules |= {name.split(".")[0] for name in names}
    owners = packages_distributions()
    foreign = modules - {*PACKAGES, *sys.stdlib_module_names}
    imported = {canonicalize_name(owners[module][0]) for module in foreign}
    # boto3 pins botocore. The settings name two, and timm needs the torchvision of this torch.
    assert imported - listed == {"botocore"}
    assert listed - imported == {"drf-spectacular-sidecar", "torchvision", "whitenoise"}


def test_compose_has_no_default_secret_and_publishes_only_the_web_server_on_loopback():
    refusal = compose()
    assert (refusal.returncode, "POSTGRES_PASSWORD" in refusal.stderr) == (1, True)
    for options, web in (([], "web"), (["--profile=gpu"], "web-gpu")):
        services = json.loads(compose(*options, POSTGRES_PASSWORD=PASSWORD).stdout)["services"]
        assert sorted(services) == ["database", web]
        assert "ports" not in services["database"]
        assert [port["host_ip"] for port in services[web]["ports"]] == ["127.0.0.1"]
        assert ("deploy" in services[web]) == bool(options)


@pytest.fixture
def tmp_path():
    """pytest's own lies in a folder that another user may not enter."""
    with tempfile.TemporaryDirectory() as folder:
        yield Path(folder)


@pytest.fixture
def container(installed, system_postgres, new_bucket, tmp_path):
    """Starts the entry point with the image's variables, as a user who may write in one folder."""
    bucket, server = new_bucket(), urlsplit(system_postgres)
    given = {"POSTGRES_PASSWORD": PASSWORD, "PARCELSIGHT_HOSTS": PUBLIC, **bucket.variables}
    project = json.loads(compose(**given).stdout)
    with psycopg.connect(f"{system_postgres}/postgres", autocommit=True) as database:
        database.execute("CREATE ROLE first_start LOGIN SUPERUSER PASSWORD 'once'")
    script = project["configs"]["first-start"]["content"]
    first_start = f"postgres://first_start:once@127.0.0.1:{server.port}/postgres"
    psql = ["psql", "--no-psqlrc", "--quiet", "--set=ON_ERROR_STOP=1", first_start]
    subprocess.run(psql, input=script, text=True, env=os.environ | given, check=True)

    variables = dict(pair.split("=") for pair in instruction("ENV(?= PARCELSIGHT)").split())
    variables |= {n: v for n, v in project["services"]["web"]["environment"].items() if v}
    variables |= bucket.variables | {
        "DATABASE_URL": variables["DATABASE_URL"].replace(
            "database:5432", f"127.0.0.1:{server.port}"
        ),
        "PATH": f"{installed}/bin:{os.defpath}",
        "PYTHONPATH": str(installed),
        **{name: f"{tmp_path}{variables[name]}" for name in ("PARCELSIGHT_HOME", "XDG_CACHE_HOME")},
        "HOME": str(tmp_path),
    }
    as_user = []
    if os.geteuid() == 0:
        user = instruction("USER")
        os.chown(tmp_path, int(user), int(user))
        # An image's Python is readable by all, while this one may lie in root's home.
        reading = ["--inh-caps=+dac_read_search", "--ambient-caps=+dac_read_search"]
        as_user = ["setpriv", f"--reuid={user}", f"--regid={user}", "--clear-groups", *reading]

    def start(*args, **pipes):
        entry = json.loads(instruction("ENTRYPOINT"))
        command = [*as_user, "env", *entry, *args, "--json"]
        return subprocess.Popen(
            command, cwd=tmp_path, env=variables, stdout=subprocess.PIPE, **pipes
        )

    return start, bucket


def test_the_entry_point_values_and_serves_with_another_database_and_a_bucket(
    container, write, tmp_path
):
    start, bucket = container

    def run(*args):
        with start(*args) as process:
            out = process.stdout.read()
        assert process.returncode == 0
        return json.loads(out)

    run("import_data", write(sales_table(120)).name)
    run("revalue")
    run("backup", "office.backup")
    bucket.objects.delete()
    run("restore", "office.backup", "--overwrite")
    assert "office/models/" in " ".join(bucket.keys())
    shutil.rmtree(tmp_path / "data/files")
    run("predict_price", "roll.csv", "predicted.csv")
    assert read_csv(tmp_path / "predicted.csv")["price"].notna().sum() == 120
    key = run("create_token", "portal")["token"]

    with socket.create_server(("127.0.0.1", 0)) as free:
        address = f"127.0.0.1:{free.getsockname()[1]}"
    command = [*json.loads(instruction("CMD")), "--host=127.0.0.1", f"--port={address[10:]}"]
    health = json.loads(instruction(" +CMD").replace("127.0.0.1:8000", address))
    with start(*command, stderr=subprocess.PIPE) as server:
        try:
            assert server.stdout.readline()
            assert subprocess.run([sys.executable, *health[1:]]).returncode == 0
            headers = {
                "Host": PUBLIC,
                "X-Forwarded-Proto": "https",
                "Authorization": f"Token {key}",
            }
            for path in (
                "/admin/login/",
                "/static/vendor/maplibre-gl/maplibre-gl-worker.mjs",
                "/api/v1/jurisdictions/default/parcels/00001/estimate/",
            ):
                answer = urllib3.request(
                    "GET", f"http://{address}{path}", headers=headers, timeout=60
                )
                assert (answer.status, "Strict-Transport-Security" in answer.headers) == (200, True)
            assert answer.json()["price"] > 0
        finally:
            server.terminate()
        log = server.stderr.read().decode()
    assert ("/parcels/00001/estimate/ 200" in log, key in log) == (True, False)
    assert (server.returncode, (tmp_path / "data").stat().st_uid > 0) == (0, True)
