"""Parcels with their figures: listed, looked up in batches, and one at a time."""

from django.http import Http404
from django.urls import reverse
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from parcels.models.parcel import ParcelQuerySet
from valuation.api.paging import ParcelPages
from valuation.api.serializers import figures
from valuation.api.views.base import NO_PARCEL, PARCEL_FIELDS, FilteredView, RunView, as_output
from valuation.services.runs.figures import ParcelsWithFigures
from valuation.services.runs.single_estimates import current_figures, shown_figures


class ParcelList(FilteredView):
    pagination_class = ParcelPages

    def listed(self) -> ParcelsWithFigures:
        return self.reader.parcels().filter(ParcelQuerySet.IS_ACTIVE)

    @extend_schema(
        operation_id="parcels",
        summary="Parcels with their figures, in the order of their ids or of a search",
        responses=figures.ParcelSerializer(many=True),
    )
    def get(self, request: Request, slug: str) -> Response:
        response = self.get_paginated_response(self.page(*PARCEL_FIELDS))
        response.data = {"run": self.run and self.run.pk, **response.data}
        return response


class Lookup(RunView):
    @extend_schema(
        operation_id="lookup",
        summary="Up to 1,000 parcels by their ids",
        tags=["parcels"],
        request=figures.IdsSerializer,
        responses=figures.LookupSerializer,
    )
    def post(self, request: Request, slug: str) -> Response:
        asked = figures.IdsSerializer(data=request.data)
        asked.is_valid(raise_exception=True)
        ids = asked.validated_data["ids"]
        rows = self.reader.parcels().filter(account__in=ids).values(*PARCEL_FIELDS)
        found = {row["account"]: as_output(row) for row in rows}
        results = [found[id] for id in ids if id in found]
        missing = [id for id in ids if id not in found]
        return Response(self.about_run() | {"results": results, "missing": missing})


class ParcelDetail(RunView):
    @extend_schema(
        operation_id="parcel",
        summary="A parcel with its figures and pictures",
        responses=figures.ParcelDetailSerializer,
    )
    def get(self, request: Request, slug: str, id: str) -> Response:
        parcel = self.one(self.reader.parcels().values(*PARCEL_FIELDS, "pk"))
        pictures = [
            {
                "kind": each.kind,
                "url": reverse("picture", args=[slug, each.digest]),
                "taken": each.taken,
            }
            for each in self.reader.record_of(parcel.pop("pk")).pictures or []
        ]
        return Response(as_output(parcel) | self.about_run() | {"pictures": pictures})


class ParcelEstimate(RunView):
    @extend_schema(
        operation_id="estimate",
        summary="A parcel's condition, price and discount",
        responses=figures.EstimateSerializer,
    )
    def get(self, request: Request, slug: str, id: str) -> Response:
        if request.query_params.get("run"):
            shown = shown_figures(self.reader, id)
        else:
            self.run, shown = current_figures(self.jurisdiction, id)
        if shown is None:
            raise Http404(NO_PARCEL)
        return Response({"id": id, **shown, **self.about_run()})
