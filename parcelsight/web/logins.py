"""Records logins, and limits failed ones through django-axes."""

import logging
from datetime import timedelta
from typing import Any

from axes.backends import AxesStandaloneBackend
from axes.models import AccessAttempt
from django.conf import settings
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponseBase
from django.utils import timezone

from parcelsight.web import Handler

MAX_NAMES = 20
KNOWN_BROWSER, KNOWN_FOR = "known_browser", timedelta(days=365)
logger = logging.getLogger(__name__)


class LimitedAttempts(AxesStandaloneBackend):
    """The library raises an error when a script on the server checks a password."""

    def authenticate(self, request: HttpRequest | None, **credentials: Any) -> None:
        if request is not None:
            super().authenticate(request, **credentials)
            if _tries_many_names(request) and not _is_known(request, credentials.get("username")):
                request.axes_locked_out = True  # type: ignore[attr-defined]
                raise PermissionDenied


def remembering_browsers(get_response: Handler) -> Handler:
    """Marks a browser with the user who logged in on it, whom no stranger can then shut out."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        response = get_response(request)
        if key := request.META.get(KNOWN_BROWSER):
            response.set_signed_cookie(
                KNOWN_BROWSER, key, max_age=KNOWN_FOR, secure=True, httponly=True, samesite="Lax"
            )
        return response

    return middleware


def log_login(request: HttpRequest | None, user: User, **_: Any) -> None:
    logger.info("%s %s logged in", _sender(request), user)
    if request:
        request.META[KNOWN_BROWSER] = str(user.pk)


def log_failure(request: HttpRequest | None, credentials: dict[str, Any], **_: Any) -> None:
    # A name that belongs to nobody may be a password, typed into the wrong field.
    user = User.objects.filter(username=credentials.get("username")).first()
    logger.warning("%s failed to log in as %s", _sender(request), user or "an unknown user")


def _tries_many_names(request: HttpRequest) -> bool:
    since = timezone.now() - settings.AXES_COOLOFF_TIME
    failed = AccessAttempt.objects.filter(
        ip_address=request.META.get("REMOTE_ADDR"), attempt_time__gt=since
    )
    return failed.values("username").distinct().count() >= MAX_NAMES


def _is_known(request: HttpRequest, username: str | None) -> bool:
    key = request.get_signed_cookie(KNOWN_BROWSER, None, max_age=KNOWN_FOR)
    return bool(key and User.objects.filter(pk=key, username__iexact=username).exists())


def _sender(request: HttpRequest | None) -> str:
    return request.META.get("REMOTE_ADDR", "-") if request else "-"
