"""The API's views. Each answer comes from one run."""

from functools import cached_property
from typing import Any

from django.db.models import QuerySet
from django.http import Http404, HttpResponse
from django.urls import reverse
from django.utils.decorators import method_decorator
from django.views.decorators.gzip import gzip_page
from django_filters.rest_framework import DjangoFilterBackend
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework.generics import ListAPIView
from rest_framework.request import Request
from rest_framework.response import Response

from imagery.models import VIEWS
from parcels.api import JurisdictionFileView, JurisdictionView
from parcels.models import Jurisdiction, Parcel
from parcels.services.access import permitted_jurisdictions
from parcelsight.errors import NotEnoughDataError
from valuation.api import serializers
from valuation.api.filters import ParcelFilter, ParcelPages
from valuation.models import Estimate, Run
from valuation.services.figures import SHOWN_FIELDS, parcels_with_figures
from valuation.services.runs import current_run, require_run
from valuation.services.tiles import is_tile, map_tile

TILE_TYPE = "application/vnd.mapbox-vector-tile"
_PARCEL_FIELDS = ("id", "account", "address", "longitude", "latitude", *SHOWN_FIELDS)


@extend_schema_view(
    get=extend_schema(
        operation_id="jurisdictions", summary="The jurisdictions that the caller may read"
    )
)
class JurisdictionList(ListAPIView):
    serializer_class = serializers.JurisdictionSerializer

    def get_queryset(self) -> QuerySet[Jurisdiction]:
        return permitted_jurisdictions(self.request.user)


class RunView(JurisdictionView):
    @cached_property
    def run(self) -> Run | None:
        return current_run(self.jurisdiction)

    def parcels(self) -> QuerySet[Any]:
        return parcels_with_figures(self.jurisdiction, self.run).values(*_PARCEL_FIELDS)

    @cached_property
    def parcel(self) -> dict[str, Any]:
        for found in self.parcels().filter(account=self.kwargs["id"]):
            return found
        raise Http404("There is no such parcel.")

    @cached_property
    def priced(self) -> Estimate | None:
        estimates = Estimate.objects.select_related("run__price_model").exclude(price=None)
        return estimates.filter(run=self.run and self.run.pk, parcel=self.parcel["id"]).first()


@extend_schema_view(
    get=extend_schema(
        operation_id="parcels", summary="Parcels with their figures, in the order of their ids"
    )
)
class ParcelList(RunView, ListAPIView):
    serializer_class = serializers.ParcelSerializer
    filter_backends = [DjangoFilterBackend]
    filterset_class = ParcelFilter
    pagination_class = ParcelPages

    def get_queryset(self) -> QuerySet[Any]:
        if getattr(self, "swagger_fake_view", False):
            return Parcel.objects.none()
        return self.parcels().filter(retirement="")


class ParcelDetail(RunView):
    @extend_schema(
        operation_id="parcel",
        summary="A parcel with its figures and pictures",
        responses=serializers.ParcelDetailSerializer,
    )
    def get(self, request: Request, slug: str, id: str) -> Response:
        pictures = [
            {
                "kind": kind,
                "url": reverse("picture", args=[slug, view.picture_id]),
                "taken": view.taken,
            }
            for kind, model in VIEWS.items()
            for view in model.objects.filter(parcel=self.parcel["id"]).order_by("-taken", "-id")
        ]
        return Response(
            serializers.ParcelDetailSerializer(self.parcel | {"pictures": pictures}).data
        )


class ParcelEstimate(RunView):
    @extend_schema(
        operation_id="estimate",
        summary="A parcel's condition, price and discount",
        responses=serializers.EstimateSerializer,
    )
    def get(self, request: Request, slug: str, id: str) -> Response:
        names = {"run": "pk", "valuation_date": "valuation_date", "price_target": "price_target"}
        run = {name: getattr(self.run, field, None) for name, field in names.items()}
        return Response(serializers.EstimateSerializer(self.parcel | run).data)


class ParcelDrivers(RunView):
    @extend_schema(
        operation_id="drivers",
        summary="What makes up a parcel's price",
        responses=serializers.DriversSerializer,
    )
    def get(self, request: Request, slug: str, id: str) -> Response:
        from valuation.services.explaining import drivers

        if self.priced:
            answer = {"price": self.priced.price, **drivers(self.priced), "reason": None}
        else:
            answer = {
                "price": None,
                "typical_price": None,
                "drivers": [],
                "reason": self.parcel["price_reason"],
            }
        return Response(serializers.DriversSerializer(answer).data)


class ParcelComparables(RunView):
    @extend_schema(
        operation_id="comparables",
        summary="Five adjusted sales of like parcels",
        responses=serializers.ComparablesSerializer,
    )
    def get(self, request: Request, slug: str, id: str) -> Response:
        from valuation.services.explaining import comparables

        found = comparables(self.priced) if self.priced else []
        answer = {
            "comparables": found,
            "reason": None if self.priced else self.parcel["price_reason"],
        }
        return Response(serializers.ComparablesSerializer(answer).data)


class ParcelHistory(RunView):
    @extend_schema(
        operation_id="history",
        summary="A parcel's sales, rolls and estimates",
        responses=serializers.HistorySerializer,
    )
    def get(self, request: Request, slug: str, id: str) -> Response:
        parcel = Parcel(pk=self.parcel["id"])
        history = {
            "sales": parcel.sales.distinct().order_by("date"),
            "rolls": parcel.assessments.order_by("roll_year"),
            "estimates": parcel.estimates.filter(
                run__in=self.jurisdiction.runs.filter(pk__lte=self.run.pk if self.run else 0)
            )
            .select_related("run")
            .order_by("run_id"),
        }
        return Response(serializers.HistorySerializer(history).data)


class RatioStudy(RunView):
    @extend_schema(
        operation_id="ratio_study",
        summary="What `ratio_study --json` prints for the current run",
        responses=OpenApiTypes.OBJECT,
    )
    def get(self, request: Request, slug: str) -> Response:
        from valuation.services.studying import study_run

        try:
            return Response(study_run(run=require_run(self.jurisdiction))[0])
        except NotEnoughDataError as error:
            raise Http404(str(error)) from error


@method_decorator(gzip_page, name="dispatch")
class Tile(RunView, JurisdictionFileView):
    @extend_schema(
        operation_id="tile",
        summary="A vector tile, with the layer `parcels` or, zoomed out, `cells`",
        responses={(200, TILE_TYPE): OpenApiTypes.BINARY},
    )
    def get(self, request: Request, slug: str, z: int, x: int, y: int) -> HttpResponse:
        if not is_tile(z, x, y):
            raise Http404("There is no such tile.")
        tile = map_tile(self.jurisdiction, self.run, z, x, y)
        return HttpResponse(
            tile, content_type=TILE_TYPE, headers={"Cache-Control": "private, no-cache"}
        )
