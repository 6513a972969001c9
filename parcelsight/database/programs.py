"""Runs PostgreSQL's own programs on a data folder."""

import os
import pwd
import shutil
import subprocess
from pathlib import Path

from parcelsight.database.binaries import postgres_programs
from parcelsight.errors import SetupError, one_line

LOG = "server.log"
# A new cluster needs about this much.
MIN_FREE_BYTES = 64 * 2**20


def server_account() -> pwd.struct_passwd:
    """PostgreSQL refuses to run as root."""
    return pwd.getpwnam("nobody") if os.geteuid() == 0 else pwd.getpwuid(os.geteuid())


def run_program(
    data: Path,
    program: str,
    *args: str,
    sql: str = "",
    claim: int | None = None,
    check: bool = True,
) -> None:
    """The program and its children keep the file descriptor `claim` open while they live."""
    account, as_root = server_account(), os.geteuid() == 0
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
        pass_fds=[] if claim is None else [claim],
        input=sql,
        capture_output=True,
        text=True,
    )
    if check and result.returncode:
        # On a full disk the log cannot say so.
        is_full = shutil.disk_usage(data.parent).free < MIN_FREE_BYTES
        full = " The disk is full, or nearly." if is_full else ""
        log = f" See {data / LOG}." if (data / LOG).exists() else ""
        raise SetupError(
            f"The embedded database's {program} failed: {one_line(result.stderr)}.{full}{log}"
        )
