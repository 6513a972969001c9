"""The private PostgreSQL cluster that serves when DATABASE_URL is not set."""

import fcntl
import hashlib
import os
import pwd
import shutil
import signal
import socket
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from filelock import FileLock
from psycopg import pq
from psycopg.conninfo import make_conninfo

from parcelsight.database.binaries import POSTGRES_MAJOR
from parcelsight.database.programs import LOG, run_program, server_account
from parcelsight.errors import SetupError

NAME = "parcelsight"
PORT = 5432
START_SECONDS = 120
SERVER_SETTINGS = {
    "listen_addresses": "''",
    "port": PORT,
    "shared_buffers": "256MB",
    "work_mem": "64MB",
    "maintenance_work_mem": "256MB",
    "wal_buffers": "64MB",
    "max_wal_size": "4GB",
    "random_page_cost": 1.1,
    "jit": "off",
    # A killed command's statement would otherwise run on, and keep its locks.
    "client_connection_check_interval": "1s",
}


@dataclass(frozen=True)
class Cluster:
    home: Path

    @property
    def data(self) -> Path:
        return self.home / "postgres"

    @property
    def sockets(self) -> Path:
        # Socket paths are limited to about 100 bytes, which a deep home would exceed.
        return Path("/tmp") / f"parcelsight-{hashlib.sha256(bytes(self.home)).hexdigest()[:16]}"

    @property
    def _socket(self) -> Path:
        return self.sockets / f".s.PGSQL.{PORT}"

    @property
    def _process_file(self) -> Path:
        return self.data / "postmaster.pid"

    def django_settings(self) -> dict[str, str | int]:
        return {"NAME": NAME, "USER": NAME, "HOST": str(self.sockets), "PORT": PORT}

    def is_running(self) -> bool:
        with self._lock():
            return self._is_alive()

    def start(self) -> None:
        """Creates and starts the cluster as needed. Any number of processes may call at once."""
        with self._lock():
            self._end_orphan()
            for _ in _attempts():
                if self.data.exists() and self._is_ready():
                    return
                with self._claim() as claim:
                    if claim is not None:
                        self._start(claim)
                        return
                if self._has_lost_its_socket():
                    run_program(self.data, "pg_ctl", "stop", "--mode=fast", "-t10", check=False)
        raise SetupError(f"The embedded database does not answer. See {self.data / LOG}.")

    def stop(self) -> None:
        with self._lock():
            for _ in _attempts():
                if not self._is_alive():
                    shutil.rmtree(self.sockets, ignore_errors=True)
                    return
                if self._listens() or self._has_lost_its_socket():
                    run_program(self.data, "pg_ctl", "stop", "--mode=fast", check=False)
        raise SetupError(f"The embedded database does not stop. See {self.data / LOG}.")

    def check_socket_folder(self) -> None:
        """Refuses a folder that someone else put in /tmp to pose as the server."""
        if os.path.lexists(self.sockets) and self.sockets.lstat().st_uid != server_account().pw_uid:
            raise SetupError(f"{self.sockets} belongs to another user. Have it removed.")

    def _lock(self) -> FileLock:
        return FileLock(self.home / "postgres.lock")

    @contextmanager
    def _claim(self) -> Iterator[int | None]:
        """A locked file for PostgreSQL's programs to inherit, or None while any of them lives.

        Process ids cannot tell that: they are reused after a reboot, and a killed server's
        children outlive it for a while.
        """
        with (self.home / "postgres.alive").open("a") as file:
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                yield None
            else:
                yield file.fileno()

    def _is_alive(self) -> bool:
        with self._claim() as claim:
            return claim is None

    def _listens(self) -> bool:
        with socket.socket(socket.AF_UNIX) as probe:
            return probe.connect_ex(str(self._socket)) == 0

    def _has_lost_its_socket(self) -> bool:
        """A cleaner of /tmp may take it from a server that is ready."""
        try:
            return "ready" in self._process_file.read_text().split() and not self._socket.exists()
        except FileNotFoundError:
            return False

    def _end_orphan(self) -> None:
        """The server of a home that was deleted would keep the socket for up to a minute."""
        if not self.data.exists() and self._listens():
            with suppress(FileNotFoundError, ProcessLookupError):
                server = Path(f"{self._socket}.lock").read_text().split()[0]
                os.kill(int(server), signal.SIGQUIT)

    def _is_ready(self) -> bool:
        """It may still refuse a connection, as on a full disk, but waiting would not mend that."""
        address = make_conninfo(host=str(self.sockets), port=PORT, user=NAME, dbname=NAME)
        return pq.PGconn.ping(address.encode()) == pq.Ping.OK

    def _make_private_folder(self, folder: Path) -> None:
        folder.mkdir(mode=0o700)
        os.chown(folder, server_account().pw_uid, -1)

    def _start(self, claim: int) -> None:
        if not self.data.exists():
            self._create(claim)
        self._check_major_version()
        self._process_file.unlink(missing_ok=True)
        self.check_socket_folder()
        shutil.rmtree(self.sockets, ignore_errors=True)
        self._make_private_folder(self.sockets)
        owner = pwd.getpwuid(os.geteuid()).pw_name
        (self.data / "pg_ident.conf").write_text(f'owner "{owner}" {NAME}\n')
        options = {**SERVER_SETTINGS, "unix_socket_directories": self.sockets}
        flags = " ".join(f"-c {name}={value}" for name, value in options.items())
        run_program(
            self.data, "pg_ctl", "start", "-l", LOG, f"-t{START_SECONDS}", "-o", flags, claim=claim
        )

    def _create(self, claim: int) -> None:
        draft = self.home / "postgres.new"
        shutil.rmtree(draft, ignore_errors=True)
        self._make_private_folder(draft)
        run = partial(run_program, draft, claim=claim)
        locale = ["--encoding=UTF8", "--no-locale", "--locale-provider=builtin"]
        run("initdb", "-U", NAME, *locale, "--builtin-locale=C.UTF-8")
        run("postgres", "--single", "-cexit_on_error=on", "postgres", sql=f"CREATE DATABASE {NAME}")
        (draft / "pg_hba.conf").write_text("local all all peer map=owner\n")
        draft.rename(self.data)

    def _check_major_version(self) -> None:
        found = (self.data / "PG_VERSION").read_text().strip()
        if found != str(POSTGRES_MAJOR):
            raise SetupError(
                f"{self.data} belongs to PostgreSQL {found}, and this release of Parcelsight runs "
                f"{POSTGRES_MAJOR}. Run backup with the release that made it, move that folder "
                "aside, and run restore with this one."
            )


def _attempts() -> Iterator[None]:
    deadline = time.monotonic() + START_SECONDS
    while time.monotonic() < deadline:
        yield
        time.sleep(0.05)
