"""What every answer under /api/ has, whichever view or middleware gave it."""

import json

from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.middleware.gzip import GZipMiddleware
from django.middleware.http import ConditionalGetMiddleware

from parcelsight.api.errors import error_body
from parcelsight.web import Handler

JSON = "application/json"
_DETAILS = {
    404: "There is no such route. /api/v1/docs/ lists them.",
    500: "The server failed. Its log has the cause.",
}


def api_answers(get_response: Handler) -> Handler:
    """Errors in the one shape, ETags and compression."""

    def shaped(request: HttpRequest) -> HttpResponseBase:
        response = get_response(request)
        is_failure = response.status_code >= 400 and response.get("Content-Type") != JSON
        if is_failure and isinstance(response, HttpResponse):
            _rewrite(response)
        response.setdefault("Cache-Control", "private, no-cache")
        return response

    tagged, compress = ConditionalGetMiddleware(shaped), GZipMiddleware(shaped).process_response

    def middleware(request: HttpRequest) -> HttpResponseBase:
        if not request.path_info.startswith("/api/"):
            return get_response(request)
        response = tagged(request)
        assert isinstance(response, HttpResponseBase)
        is_picture = response.get("Content-Type", "").startswith("image/")
        return response if is_picture else compress(request, response)

    return middleware


def _rewrite(response: HttpResponse) -> None:
    """Keeps the headers, and the body of an error that was only rendered in another format."""
    status = response.status_code
    detail = _DETAILS.get(status, f"{response.reason_phrase}.")
    response.content = json.dumps(getattr(response, "data", None) or error_body(status, detail))
    response["Content-Type"], response["Content-Length"] = JSON, len(response.content)
