"""Jurisdictions, their runs and the runs' ratio studies."""

from django.db.models import Q
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from parcels.api import JurisdictionView
from parcels.services.access import permitted_jurisdictions
from valuation.api.serializers.runs import JurisdictionSerializer, RunSerializer, StudySerializer
from valuation.api.views.base import RunView
from valuation.services.recount_jobs import ask_for_recount
from valuation.services.runs import current_run, visible_runs
from valuation.services.stored_study import judged_today, latest_study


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
        current = current_run(self.jurisdiction)
        runs = visible_runs(self.jurisdiction, self.is_analyst).order_by("-id")
        marked = runs.annotate(current=Q(pk=current.pk if current else 0))
        return Response(RunSerializer(marked, many=True).data)


class RatioStudy(RunView):
    throttle_scope = "costly"

    @extend_schema(
        operation_id="ratio_study",
        summary="The run's ratio study, with today's sales and overrides",
        tags=["jurisdictions"],
        responses=StudySerializer,
    )
    def get(self, request: Request, slug: str) -> Response:
        run = self.required_run()
        study, lags = latest_study(run)
        if lags:
            ask_for_recount(jurisdiction=self.jurisdiction, run=run)
        return Response(judged_today(run, study) | ({"updating": True} if lags else {}))
