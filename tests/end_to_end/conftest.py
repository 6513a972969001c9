import json
import os
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import pytest

MANAGE = Path(__file__).parents[2] / "manage.py"


@dataclass
class Shell:
    """Runs commands as processes, in a home of their own."""

    home: Path

    def start(self, *args, **variables):
        environment = (
            os.environ | {"PARCELSIGHT_HOME": str(self.home), "DATABASE_URL": ""} | variables
        )
        environment.pop("DJANGO_SETTINGS_MODULE", None)
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        return subprocess.Popen([sys.executable, MANAGE, *map(str, args)], env=environment, **pipes)

    def run(self, *args, **variables):
        process = self.start(*args, **variables)
        out, errors = process.communicate(timeout=600)
        return process.returncode, out, errors

    def json(self, *args, **variables):
        status, out, errors = self.run(*args, "--json", **variables)
        assert (status, errors) == (0, "")
        return json.loads(out)

    @contextmanager
    def serving(self, *args):
        with self.start(*args, "--port=0", "--json") as process:
            try:
                line = process.stdout.readline()
                assert line, process.stderr.read()
                yield json.loads(line)
            finally:
                process.terminate()
            assert "SIGABRT" not in process.stderr.read()


@pytest.fixture(scope="module")
def shell(tmp_path_factory):
    """The home's path is too long for a socket, has a space, and is closed to other users."""
    started = Shell(tmp_path_factory.mktemp("home") / ("a long name " * 8).strip())
    yield started
    started.run("database", "stop")
