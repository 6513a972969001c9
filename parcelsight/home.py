"""Where an installation keeps its files."""

import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path

from platformdirs import user_data_path

from parcelsight.errors import SetupError


def home_folder() -> Path:
    """The folder for the database, pictures and models, created for its owner's eyes only."""
    named = os.environ.get("PARCELSIGHT_HOME")
    home = (Path(named).expanduser() if named else user_data_path("parcelsight")).resolve()
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise SetupError(
            f"Cannot create {home}: {error.strerror}. Set PARCELSIGHT_HOME to a writable folder."
        ) from error
    return home


def secret_key(home: Path) -> str:
    """This installation's own key, drawn on first use."""
    path = home / "secret_key"
    try:
        if not path.exists():
            # Linking a finished file lets exactly one of several first commands win.
            with tempfile.NamedTemporaryFile("w", dir=home) as draft, suppress(FileExistsError):
                draft.write(secrets.token_urlsafe(50))
                draft.flush()
                path.hardlink_to(draft.name)
        return path.read_text()
    except OSError as error:
        raise SetupError(
            f"Cannot use {path}: {error.strerror}. Set PARCELSIGHT_HOME to a folder that you own."
        ) from error
