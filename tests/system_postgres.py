"""A throwaway cluster of the system's PostgreSQL, as an office's own database."""

import itertools
import os
import secrets
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

import psycopg
import pytest

from tests.programs import skip_unless_in_ci

_numbers = itertools.count()


def _programs():
    for control in sorted(Path("/usr/share/postgresql").glob("*/extension/postgis.control")):
        return Path("/usr/lib/postgresql") / control.parents[1].name / "bin"
    return skip_unless_in_ci("Debian's PostgreSQL and PostGIS packages are not installed.")


@pytest.fixture(scope="session")
def system_postgres():
    """The URL of a superuser, who has a password, on loopback. It names no database."""
    programs, password = _programs(), secrets.token_hex(8)
    folder = Path(tempfile.mkdtemp(prefix="parcelsight-system-postgres-"))
    (folder / "password").write_text(password)
    user = "nobody" if os.geteuid() == 0 else None
    if user:
        for path in (folder, folder / "password"):
            shutil.chown(path, user)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]

    def run(program, *args):
        command = [programs / program, "--pgdata=data", *args]
        subprocess.run(command, cwd=folder, user=user, check=True, stdout=subprocess.DEVNULL)

    text = ["--encoding=UTF8", "--no-locale"]
    run("initdb", "--username=office", "--pwfile=password", "--auth=scram-sha-256", "-N", *text)
    options = f"-h 127.0.0.1 -p {port} -k '' -c fsync=off"
    run("pg_ctl", "start", "--log=server.log", "-o", options)
    yield f"postgres://office:{password}@127.0.0.1:{port}"
    run("pg_ctl", "stop", "--mode=immediate")
    shutil.rmtree(folder)


@pytest.fixture(scope="session")
def new_external_database(system_postgres):
    """Each call makes an empty database, and gives its DATABASE_URL."""

    def create():
        name = f"office_{next(_numbers)}"
        with psycopg.connect(f"{system_postgres}/postgres", autocommit=True) as server:
            server.execute(f"CREATE DATABASE {name}")
        return f"{system_postgres}/{name}"

    return create
