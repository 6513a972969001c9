"""One line for each request. Headers, queries and bodies stay out, since they hold secrets."""

import logging
import time

from django.contrib.auth.base_user import AbstractBaseUser
from django.http import HttpRequest, HttpResponseBase
from django.utils.encoding import escape_uri_path
from django.utils.functional import SimpleLazyObject

from parcelsight.web import Handler

logger = logging.getLogger(__name__)


def request_log(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponseBase:
        start = time.perf_counter()
        response = get_response(request)
        logger.info(
            "%s %s %s %s %d %.0fms",
            request.META.get("REMOTE_ADDR") or "-",
            _caller(request),
            request.method,
            escape_uri_path(request.path),
            response.status_code,
            1000 * (time.perf_counter() - start),
        )
        return response

    return middleware


def _caller(request: HttpRequest) -> str:
    """Only if the request has already looked them up, so that logging costs no query."""
    user = vars(request).get("user")
    if type(user) is SimpleLazyObject:
        user = vars(request).get("_cached_user")
    if user is None or not user.is_authenticated:
        return "-"
    return user.get_username() if isinstance(user, AbstractBaseUser) else f"token:{user.pk}"
