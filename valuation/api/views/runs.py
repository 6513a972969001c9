"""Jurisdictions, their runs and the runs' ratio studies."""

from django.db.models import Q
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from parcels.api import JurisdictionView
from parcels.services.access import permitted_jurisdictions
from parcelsight.errors import NotEnoughDataError
from valuation.api.serializers.runs import JurisdictionSerializer, RunSerializer, StudySerializer
from valuation.api.views.base import RunView
from valuation.services.jobs.recount import ask_for_recount
from valuation.services.ratio_study.current import latest_study
from valuation.services.runs.reader import RunReader


class JurisdictionList(APIView):
    @extend_schema(
        operation_id="jurisdictions",
        summary="The jurisdictions that the caller may read",
        responses=JurisdictionSerializer(many=True),
    )
    def get(self, request: Request) -> Response:
        permitted = permitted_jurisdictions(request.user)
        return Response(JurisdictionSerializer(permitted, many=True).data)


class RunList(JurisdictionView):
    @extend_schema(
        operation_id="runs",
        summary="The runs that the caller may read, the latest first",
        tags=["jurisdictions"],
        responses=RunSerializer(many=True),
    )
    def get(self, request: Request, slug: str) -> Response:
        reader = RunReader.open(self.jurisdiction, user=request.user)
        marked = reader.runs().order_by("-id").annotate(current=Q(pk=reader.run and reader.run.pk))
        return Response(RunSerializer(marked, many=True).data)


class RatioStudy(RunView):
    throttle_scope = "costly"

    @extend_schema(
        operation_id="ratio_study",
        summary="The run's ratio study, with the sales and overrides of today or of its freeze",
        tags=["jurisdictions"],
        responses=StudySerializer,
    )
    def get(self, request: Request, slug: str) -> Response:
        study, reason, lags = latest_study(self.reader, patient=False)
        if lags:
            ask_for_recount(jurisdiction=self.jurisdiction, run=self.run)
        if study is None:
            raise NotEnoughDataError(reason)
        return Response(study | ({"updating": True} if lags else {}))
