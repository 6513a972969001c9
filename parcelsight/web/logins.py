"""Records logins, and limits failed ones through django-axes."""

import logging
from typing import Any

from axes.backends import AxesStandaloneBackend
from django.contrib.auth.models import User
from django.http import HttpRequest

logger = logging.getLogger(__name__)


class LimitedAttempts(AxesStandaloneBackend):
    """The library raises an error when a script on the server checks a password."""

    def authenticate(self, request: HttpRequest | None, **credentials: Any) -> None:
        if request is not None:
            super().authenticate(request, **credentials)


def log_login(request: HttpRequest | None, user: User, **_: Any) -> None:
    logger.info("%s %s logged in", _sender(request), user)


def log_failure(request: HttpRequest | None, credentials: dict[str, Any], **_: Any) -> None:
    # A name that belongs to nobody may be a password, typed into the wrong field.
    user = User.objects.filter(username=credentials.get("username")).first()
    logger.warning("%s failed to log in as %s", _sender(request), user or "an unknown user")


def _sender(request: HttpRequest | None) -> str:
    return request.META.get("REMOTE_ADDR", "-") if request else "-"
