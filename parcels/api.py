"""The base of every API view that concerns one jurisdiction."""

from typing import Any

from django.http import Http404
from django.urls import register_converter
from django.urls.converters import StringConverter
from rest_framework.exceptions import PermissionDenied
from rest_framework.request import Request
from rest_framework.views import APIView

from parcels.models import Jurisdiction, Role, Token
from parcels.services.access import permitted_jurisdiction, permitted_jurisdictions


class ParcelId(StringConverter):
    """Offices' ids may hold slashes."""

    regex = r"[^\x00]+"


register_converter(ParcelId, "parcel")


class JurisdictionView(APIView):
    jurisdiction: Jurisdiction

    def check_permissions(self, request: Request) -> None:
        """A jurisdiction that the caller may not see looks like one that does not exist."""
        super().check_permissions(request)
        found = permitted_jurisdiction(request.user, self.kwargs["slug"])
        if found is None:
            raise Http404("There is no such jurisdiction, or you have no right to it.")
        self.jurisdiction = found


class UploadView(JurisdictionView):
    """For analysts, and for tokens that were made with the right to add photos."""

    throttle_scope = "costly"

    def check_permissions(self, request: Request) -> None:
        super().check_permissions(request)
        as_analyst = permitted_jurisdictions(request.user, Role.ANALYST)
        token = request.auth if isinstance(request.auth, Token) else None
        if not (token.may_upload if token else self.jurisdiction in as_analyst):
            raise PermissionDenied(
                "Adding photos takes an analyst's login, or a token made with --may-upload."
            )


class FileView(APIView):
    # It answers with a type of its own, whatever the client says it accepts. A docstring here
    # would become every such route's description.
    def perform_content_negotiation(self, request: Request, force: bool = False) -> Any:
        return super().perform_content_negotiation(request, force=True)


class JurisdictionFileView(JurisdictionView, FileView):
    pass
