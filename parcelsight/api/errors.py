"""The one shape of the API's errors."""

from collections.abc import Iterator
from typing import Any

from django.core.exceptions import PermissionDenied
from django.http import Http404
from rest_framework import exceptions, views
from rest_framework.response import Response

from parcelsight.api_settings import HOW_TO_SIGN_IN
from parcelsight.errors import InputError, NotEnoughDataError, NotFoundError

CODES = {
    400: "invalid",
    401: "not_authenticated",
    403: "permission_denied",
    404: "not_found",
    405: "method_not_allowed",
    406: "not_acceptable",
    413: "too_large",
    415: "unsupported_media_type",
    429: "throttled",
    500: "server_error",
    502: "bad_gateway",
}
_TRANSLATIONS = {
    NotFoundError: exceptions.NotFound,
    InputError: exceptions.ParseError,
    NotEnoughDataError: exceptions.NotFound,
    Http404: exceptions.NotFound,
    PermissionDenied: exceptions.PermissionDenied,
}
_MAX_FIELDS_IN_DETAIL = 5


def error_body(status: int, detail: str, fields: Any = None) -> dict[str, Any]:
    return {"detail": detail, "code": CODES.get(status, "error"), "fields": fields or {}}


def handle_exception(error: Exception, context: dict[str, Any]) -> Response | None:
    for kind, translation in _TRANSLATIONS.items():
        if isinstance(error, kind):
            error = translation(str(error) or None)
    if isinstance(error, exceptions.NotAuthenticated):
        error.detail = exceptions.ErrorDetail(HOW_TO_SIGN_IN)
    response = views.exception_handler(error, context)
    if response is None or not isinstance(error, exceptions.APIException):
        return response
    fields: dict[str, list[str]] = {}
    for name, message in _messages(error.detail):
        fields.setdefault(name, []).append(message)
    general = fields.pop("", [])
    named = [f"{name}: {' '.join(messages)}" for name, messages in fields.items()]
    detail = " ".join(general + named[:_MAX_FIELDS_IN_DETAIL])
    response.data = error_body(response.status_code, detail, fields)
    return response


def _messages(detail: Any, path: str = "") -> Iterator[tuple[str, str]]:
    """Each message with the place that it concerns, such as `ids.3`."""
    if isinstance(detail, dict):
        for key, inner in detail.items():
            is_general = key in ("non_field_errors", "__all__")
            yield from _messages(inner, path if is_general else f"{path}.{key}".lstrip("."))
    elif isinstance(detail, list):
        for inner in detail:
            yield from _messages(inner, path)
    else:
        yield path, str(detail)
