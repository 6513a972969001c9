"""The private PostgreSQL cluster that serves when DATABASE_URL is not set."""

import hashlib
import os
import pwd
import shutil
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

import psycopg
from filelock import FileLock

from parcelsight.database.binaries import postgres_programs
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

    def django_settings(self) -> dict[str, str | int]:
        return {"NAME": NAME, "USER": NAME, "HOST": str(self.sockets), "PORT": PORT}

    def is_running(self) -> bool:
        return self.data.exists() and self._run("pg_ctl", "status", check=False) == 0

    def start(self) -> None:
        """Creates and starts the cluster as needed. Any number of processes may call at once."""
        with self._lock():
            if not self.data.exists():
                self._create()
            if self._wait_while_starting():
                return
            self._make_socket_folder()
            owner = pwd.getpwuid(os.geteuid()).pw_name
            (self.data / "pg_ident.conf").write_text(f'owner "{owner}" {NAME}\n')
            options = {**SERVER_SETTINGS, "unix_socket_directories": self.sockets}
            flags = " ".join(f"-c {name}={value}" for name, value in options.items())
            self._run("pg_ctl", "start", "-l", "server.log", f"-t{START_SECONDS}", "-o", flags)

    def stop(self) -> None:
        with self._lock():
            if self.is_running():
                self._run("pg_ctl", "stop", "--mode=fast")
                shutil.rmtree(self.sockets, ignore_errors=True)

    def check_socket_folder(self) -> None:
        """Refuses a folder that someone else put in /tmp to pose as the server."""
        if os.path.lexists(self.sockets) and self.sockets.lstat().st_uid != self._account().pw_uid:
            raise SetupError(f"{self.sockets} belongs to another user. Have it removed.")

    def _lock(self) -> FileLock:
        return FileLock(self.home / "postgres.lock")

    def _account(self) -> pwd.struct_passwd:
        """PostgreSQL refuses to run as root."""
        return pwd.getpwnam("nobody") if os.geteuid() == 0 else pwd.getpwuid(os.geteuid())

    def _make_private_folder(self, folder: Path) -> None:
        folder.mkdir(mode=0o700)
        os.chown(folder, self._account().pw_uid, -1)

    def _make_socket_folder(self) -> None:
        self.check_socket_folder()
        if not self.sockets.exists():
            self._make_private_folder(self.sockets)

    def _create(self) -> None:
        draft = self.home / "postgres.new"
        shutil.rmtree(draft, ignore_errors=True)
        self._make_private_folder(draft)
        locale = ["--encoding=UTF8", "--no-locale", "--locale-provider=builtin"]
        self._run("initdb", "-U", NAME, *locale, "--builtin-locale=C.UTF-8", data=draft)
        self._run("postgres", "--single", "postgres", data=draft, sql=f"CREATE DATABASE {NAME}")
        (draft / "pg_hba.conf").write_text("local all all peer map=owner\n")
        draft.rename(self.data)

    def _wait_while_starting(self) -> bool:
        """Whether a server that is already up, or on its way up or down, ends up answering."""
        deadline = time.monotonic() + START_SECONDS
        while self.is_running():
            if not (self.sockets / f".s.PGSQL.{PORT}").exists():
                # A cleaner of /tmp took the socket, or the server's process id was reused.
                self._run("pg_ctl", "stop", "--mode=fast", "-t10", check=False)
                return False
            try:
                psycopg.connect(host=str(self.sockets), port=PORT, user=NAME, dbname=NAME).close()
                return True
            except psycopg.OperationalError as error:
                if time.monotonic() > deadline:
                    raise SetupError(f"The embedded database does not answer: {error}") from error
                time.sleep(0.2)
        return False

    def _run(
        self, program: str, *args: str, data: Path | None = None, sql: str = "", check: bool = True
    ) -> int:
        data = data or self.data
        account, as_root = self._account(), os.geteuid() == 0
        # The unprivileged account may be barred from the home's parents, such as /root.
        # It starts inside the data folder, which this link reaches without passing them.
        own_folder = Path("/proc/self/cwd")
        seen_as = own_folder if as_root and own_folder.exists() else data
        result = subprocess.run(
            [postgres_programs() / program, *args],
            cwd=data,
            env={"PGDATA": str(seen_as), "PATH": os.defpath, "LC_ALL": "C", "TZ": "UTC"},
            user=account.pw_uid if as_root else None,
            group=account.pw_gid if as_root else None,
            extra_groups=[] if as_root else None,
            input=sql,
            capture_output=True,
            text=True,
        )
        if check and result.returncode:
            raise SetupError(
                f"The embedded database's {program} failed: {result.stderr.strip()} "
                f"See {data / 'server.log'}."
            )
        return result.returncode
