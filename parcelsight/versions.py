"""Refuses whatever a later release has stored."""

import re
from pathlib import Path

from parcelsight import __version__
from parcelsight.errors import SetupError

# Raised when a release moves or rewrites what the home holds beside the database.
HOME_FORMAT = 1


class NewerFormatError(SetupError):
    def __init__(self, what: str, evidence: str) -> None:
        super().__init__(
            f"{what} was written by a newer release of Parcelsight ({evidence}). This is "
            f"{__version__}: upgrade it."
        )


def check_format(what: str, found: int, known: int) -> None:
    if found > known:
        raise NewerFormatError(what, f"its format is {found}, not {known}")


def check_home(home: Path) -> None:
    """The format is the name of an empty file, which cannot be half written."""
    for path in home.iterdir():
        if mark := re.fullmatch(r"format-(\d+)", path.name):
            check_format(str(home), int(mark[1]), HOME_FORMAT)
    (home / f"format-{HOME_FORMAT}").touch()
