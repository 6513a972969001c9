"""PostgreSQL and PostGIS from conda-forge, installed once for all of a user's homes."""

import os
from pathlib import Path

from filelock import FileLock
from platformdirs import site_cache_path, user_cache_path

from parcelsight.errors import SetupError
from parcelsight.progress import stage

POSTGRES_MAJOR = 18
PACKAGES = [f"postgresql {POSTGRES_MAJOR}.*", "postgis 3.6.*"]


def postgres_programs() -> Path:
    """The folder that holds `pg_ctl` and the rest, installed on first use."""
    # Under root the server runs as another user, who cannot enter root's own cache.
    cache = (site_cache_path if os.geteuid() == 0 else user_cache_path)("parcelsight")
    prefix = cache / f"postgres-{POSTGRES_MAJOR}"
    finished = prefix / "installed"
    if not finished.exists():
        strict_mask = os.umask(0o022)
        try:
            cache.mkdir(parents=True, exist_ok=True)
            with FileLock(cache / "install.lock"), stage("Installing PostgreSQL and PostGIS"):
                if not finished.exists():
                    _install(prefix, downloads=cache / "downloads")
                    finished.touch()
        except Exception as error:  # rattler's errors share no base class
            raise SetupError(
                f"Could not install PostGIS from conda-forge into {prefix}: {error}. "
                "Check the network, or set DATABASE_URL to a PostGIS database of your own."
            ) from error
        finally:
            os.umask(strict_mask)
    return prefix / "bin"


def _install(prefix: Path, downloads: Path) -> None:
    import asyncio

    from rattler import VirtualPackage, install, solve

    async def solve_and_install() -> None:
        records = await solve(["conda-forge"], PACKAGES, virtual_packages=VirtualPackage.detect())
        await install(records, prefix, cache_dir=downloads, show_progress=False)

    asyncio.run(solve_and_install())
