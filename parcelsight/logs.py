"""The server's log: requests, logins and errors."""

import logging
import os
import re
import time
from pathlib import Path
from typing import IO, Any

from parcelsight.errors import SetupError

DAYS_KEPT = 30
# A URL's user, password and query, as an error from an imagery service or a database may quote.
_PRIVATE = re.compile(r"(?<=://)[^/\s]+(?=@)|(?<=\?)[\w.%-]+=[^\s'\"]*")


def logging_settings(home: Path) -> dict[str, Any]:
    """Errors always reach standard error. The rest goes there or to the home."""
    place = os.environ.get("PARCELSIGHT_LOG") or "home"
    if place not in ("home", "stderr"):
        raise SetupError("PARCELSIGHT_LOG is home or stderr.")
    handlers: dict[str, Any] = {"stderr": {"class": "logging.StreamHandler", "formatter": "line"}}
    if place == "home":
        handlers["stderr"]["level"] = "ERROR"
        handlers["home"] = {"()": DailyFile, "folder": home / "logs", "formatter": "line"}
    return {
        "version": 1,
        "disable_existing_loggers": False,
        "formatters": {"line": {"()": Line}},
        "handlers": {**handlers, "nowhere": {"class": "logging.NullHandler"}},
        "loggers": {
            "parcelsight": {"handlers": list(handlers), "level": "INFO"},
            "django": {"handlers": list(handlers), "level": "WARNING"},
            # The line of each request already has the refusals.
            "django.request": {"level": "ERROR"},
            "axes": {"handlers": ["nowhere"]},
        },
    }


class Line(logging.Formatter):
    converter = staticmethod(time.gmtime)

    def __init__(self) -> None:
        super().__init__("%(asctime)s %(levelname)s %(message)s", "%Y-%m-%dT%H:%M:%SZ")

    def format(self, record: logging.LogRecord) -> str:
        return _PRIVATE.sub("***", super().format(record))


class DailyFile(logging.Handler):
    """A file for each day. Python's rotating handlers lose lines when processes share a file."""

    def __init__(self, folder: Path) -> None:
        super().__init__()
        self.folder, self.day = folder, ""
        self.file: IO[bytes] | None = None

    def emit(self, record: logging.LogRecord) -> None:
        day = time.strftime("%Y-%m-%d", time.gmtime(record.created))
        try:
            # A file without a link has been deleted.
            if day != self.day or not (self.file and os.fstat(self.file.fileno()).st_nlink):
                self.file, self.day = self._open(day), day
            self.file.write(f"{self.format(record)}\n".encode(errors="backslashreplace"))
        except OSError:
            self.handleError(record)

    def _open(self, day: str) -> IO[bytes]:
        if self.file:
            self.file.close()
        self.file = None
        self.folder.mkdir(mode=0o700, exist_ok=True)
        file = (self.folder / f"{day}.log").open("ab", buffering=0)
        for old in sorted(self.folder.glob("????-??-??.log"))[:-DAYS_KEPT]:
            old.unlink(missing_ok=True)
        return file
