"""The interactive docs, from files that the server itself holds."""

from django.http import HttpResponse
from django.shortcuts import render
from drf_spectacular.utils import extend_schema
from rest_framework.permissions import AllowAny
from rest_framework.request import Request

from parcels.api import FileView


@extend_schema(exclude=True)
class Docs(FileView):
    # A browser cannot send a token with an address. The page is empty until it is given one.
    permission_classes = [AllowAny]
    throttle_classes = []

    def get(self, request: Request) -> HttpResponse:
        context = {"is_logged_in": request.user.is_authenticated and request.auth is None}
        return render(request, "valuation/api_docs.html", context)
