"""The base of every API view that concerns one jurisdiction."""

from functools import cached_property
from typing import Any

from django.http import Http404
from rest_framework.request import Request
from rest_framework.views import APIView

from parcels.models import Jurisdiction
from parcels.services.access import permitted_jurisdictions


class JurisdictionView(APIView):
    @cached_property
    def jurisdiction(self) -> Jurisdiction:
        """A jurisdiction that the caller may not see looks like one that does not exist."""
        found = permitted_jurisdictions(self.request.user).filter(slug=self.kwargs["slug"]).first()
        if found is None:
            raise Http404("There is no such jurisdiction, or you have no right to it.")
        return found


class JurisdictionFileView(JurisdictionView):
    """Answers with a file of its own type, whatever the client says it accepts."""

    def perform_content_negotiation(self, request: Request, force: bool = False) -> Any:
        return super().perform_content_negotiation(request, force=True)
