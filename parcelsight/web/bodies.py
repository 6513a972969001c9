"""Refuses a request by its stated length, before Django writes any of it to disk."""

from django.conf import settings
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponseBase, JsonResponse
from django.shortcuts import render

from parcelsight.api.errors import error_body
from parcelsight.web import Handler


def bounded_bodies(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponseBase:
        stated = request.META.get("CONTENT_LENGTH") or ""
        length = int(stated) if stated.isdecimal() else 0
        is_api = request.path_info.startswith("/api/")
        if length > settings.MAX_REQUEST_BYTES:
            detail = f"A request holds at most {settings.MAX_REQUEST_BYTES // 2**30} GB."
            if is_api:
                return JsonResponse(error_body(413, detail), status=413)
            return render(request, "413.html", {"detail": detail}, status=413)
        # A page reads its form before it asks who sent it. The API asks first.
        is_upload = length > settings.DATA_UPLOAD_MAX_MEMORY_SIZE
        if is_upload and not is_api and not request.user.is_authenticated:
            return redirect_to_login(request.get_full_path())
        return get_response(request)

    return middleware
