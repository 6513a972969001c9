"""The interactive docs, from files that the server itself holds."""

from typing import Any

from django.contrib.auth.views import redirect_to_login
from django.http import HttpResponse
from django.shortcuts import render
from drf_spectacular.utils import extend_schema
from rest_framework.exceptions import NotAuthenticated
from rest_framework.request import Request

from parcels.api import FileView


@extend_schema(exclude=True)
class Docs(FileView):
    def get(self, request: Request) -> HttpResponse:
        return render(request, "valuation/api_docs.html")

    def handle_exception(self, exc: Exception) -> Any:
        if isinstance(exc, NotAuthenticated) and "text/html" in self.request.headers.get(
            "Accept", ""
        ):
            return redirect_to_login(self.request.path)
        return super().handle_exception(exc)
