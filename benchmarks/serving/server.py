"""The real server with its default settings, and clients of it."""

import gzip
import json
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from django.contrib.auth.models import User
from django.test import Client as TestClient

from benchmarks.harness import ROOT
from benchmarks.serving.county import SLUG
from parcels.services.access import create_token

SERVE = ("manage.py", "serve", "--port=0", "--json")
CSRF_SECRET = "b" * 32
QUIET_SECONDS = 1


@dataclass(frozen=True)
class Answer:
    status: int
    content: bytes
    milliseconds: float

    def json(self) -> Any:
        return json.loads(self.content)


@dataclass(frozen=True)
class Server:
    process: int
    port: int

    def workers(self) -> list[Path]:
        children = Path(f"/proc/{self.process}/task/{self.process}/children").read_text()
        return [Path("/proc", child) for child in children.split()]

    def wait_until_idle(self) -> None:
        """Until each worker has loaded what it loads ahead."""
        before = None
        while (ticks := [_ticks(each) for each in self.workers()]) != before or not ticks:
            before = ticks
            time.sleep(QUIET_SECONDS)

    def ask(
        self, path: str, headers: dict[str, str], body: bytes | None = None, kind: str = ""
    ) -> Answer:
        """On a new connection, and compressed as for a browser. A body makes it a POST."""
        connection = HTTPConnection("127.0.0.1", self.port, timeout=300)
        sent = headers | {"Accept-Encoding": "gzip", "Content-Type": kind or "application/json"}
        started = time.perf_counter()
        connection.request("GET" if body is None else "POST", path, body, sent)
        response = connection.getresponse()
        content, seconds = response.read(), time.perf_counter() - started
        connection.close()
        is_packed = response.headers["Content-Encoding"] == "gzip"
        return Answer(
            response.status, gzip.decompress(content) if is_packed else content, 1000 * seconds
        )

    def get(self, path: str, headers: dict[str, str], body: Any = None) -> Answer:
        """An answer that must be a success. `body` is sent as JSON."""
        answer = self.ask(path, headers, None if body is None else json.dumps(body).encode())
        if answer.status != 200:
            raise RuntimeError(f"{path} answered {answer.status}: {answer.content[:200]!r}")
        return answer


@contextmanager
def serving(arguments: Sequence[str] = SERVE) -> Iterator[Server]:
    with subprocess.Popen([sys.executable, *arguments], cwd=ROOT, stdout=subprocess.PIPE) as child:
        try:
            assert child.stdout
            server = Server(child.pid, urlsplit(json.loads(child.stdout.readline())["url"]).port)
            server.get("/healthz", {})
            server.wait_until_idle()
            yield server
        finally:
            child.terminate()


def as_token() -> dict[str, str]:
    return {"Authorization": f"Token {create_token(name='benchmark', slug=SLUG)}"}


def superuser() -> User:
    flags = {"is_staff": True, "is_superuser": True}
    return User.objects.get_or_create(username="benchmark", defaults=flags)[0]


def as_superuser() -> dict[str, str]:
    client = TestClient()
    client.force_login(superuser(), "django.contrib.auth.backends.ModelBackend")
    cookies = f"sessionid={client.cookies['sessionid'].value}; csrftoken={CSRF_SECRET}"
    return {"Cookie": cookies, "X-CSRFToken": CSRF_SECRET}


def _ticks(process: Path) -> list[str]:
    return (process / "stat").read_text().rpartition(")")[2].split()[11:13]
