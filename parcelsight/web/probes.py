"""/healthz and /readyz, for whatever restarts the server or routes requests to it."""

import logging
from collections.abc import Callable

from django.db import Error, connection
from django.http import HttpRequest, HttpResponseBase, JsonResponse

from parcelsight.errors import SetupError
from parcelsight.storage import stored_names
from parcelsight.web import Handler

logger = logging.getLogger(__name__)


def _database() -> None:
    with connection.cursor() as cursor:
        cursor.execute("SELECT FROM django_migrations LIMIT 1")


def _storage() -> None:
    # A missing bucket fails a listing, but would pass for a missing file.
    next(stored_names("readiness"), None)


PROBES: dict[str, dict[str, Callable[[], None]]] = {
    "/healthz": {},
    "/readyz": {"database": _database, "storage": _storage},
}


def probes(get_response: Handler) -> Handler:
    """Comes first, since a prober names the server by its address and has no TLS or login."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        checks = PROBES.get(request.path_info.removesuffix("/"))
        if checks is None:
            return get_response(request)
        failing = [name for name, check in checks.items() if not _passes(name, check)]
        return JsonResponse(
            {"status": "failing" if failing else "ok", "failing": failing},
            status=503 if failing else 200,
            headers={"Cache-Control": "no-store"},
        )

    return middleware


def _passes(name: str, check: Callable[[], None]) -> bool:
    try:
        check()
    except (Error, OSError, SetupError) as error:
        logger.error("The %s is not ready: %s", name, " ".join(str(error).split()))
        return False
    return True
