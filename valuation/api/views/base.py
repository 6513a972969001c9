"""What the views share. Each answer comes from one run."""

from functools import cached_property
from typing import Any

from django.db.models import QuerySet
from django.http import Http404
from django_filters.rest_framework import DjangoFilterBackend
from drf_spectacular.openapi import AutoSchema
from drf_spectacular.utils import OpenApiParameter
from rest_framework import serializers
from rest_framework.exceptions import ValidationError
from rest_framework.generics import GenericAPIView

from parcels.api import JurisdictionView
from parcels.models import Parcel
from parcels.services.search import Search, Stretch, first_keys
from valuation.api.filters import ParcelFilter
from valuation.api.paging import ParcelPages
from valuation.core.fields import METHOD_FIELDS, PROBABILITY
from valuation.models import Run
from valuation.services.runs.figures import (
    DETAIL_FIELDS,
    OUTPUT_NAMES,
    PLACE_FIELDS,
    SHOWN_FIELDS,
    Figures,
    ParcelsWithFigures,
)
from valuation.services.runs.prefilter import can_prefilter, prefiltered_keys
from valuation.services.runs.reader import RunReader

PARCEL_FIELDS = (
    "account",
    *SHOWN_FIELDS,
    *PLACE_FIELDS,
    *DETAIL_FIELDS,
    *METHOD_FIELDS,
    PROBABILITY,
)
NO_PARCEL = "There is no such parcel."


class RunSchema(AutoSchema):
    def get_override_parameters(self) -> list[Any]:
        text = (
            "A run other than the current one. Others than analysts see the published and frozen."
        )
        return [OpenApiParameter("run", int, description=text)]


class RunView(JurisdictionView):
    schema = RunSchema()

    @cached_property
    def reader(self) -> RunReader:
        wanted = self.request.query_params.get("run")
        try:
            number = serializers.IntegerField().run_validation(wanted) if wanted else None
        except ValidationError as error:
            raise ValidationError({"run": error.detail}) from error
        return RunReader.open(self.jurisdiction, number, self.request.user)

    @cached_property
    def run(self) -> Run | None:
        return self.reader.run

    def about_run(self) -> dict[str, Any]:
        names = {"run": "pk", "valuation_date": "valuation_date", "price_target": "price_target"}
        return {name: getattr(self.run, field, None) for name, field in names.items()}

    def one(self, rows: QuerySet[Any]) -> Any:
        for found in rows.filter(account=self.kwargs["id"]):
            return found
        raise Http404(NO_PARCEL)

    @cached_property
    def parcel(self) -> Parcel:
        return self.one(self.jurisdiction.parcels.defer("geometry"))


class FilteredView(RunView, GenericAPIView):
    queryset = Parcel.objects.none()
    filter_backends = [DjangoFilterBackend]
    filterset_class = ParcelFilter

    def listed(self) -> ParcelsWithFigures:
        return self.reader.listed_parcels()

    @cached_property
    def search(self) -> Search | None:
        text = self.request.query_params.get("search", "").strip()
        return Search.of(self.jurisdiction, text) if text else None

    def filtered(self) -> ParcelsWithFigures:
        parcels = self.filter_queryset(self.listed())
        return parcels.filter(self.search.test) if self.search else parcels

    def first_keys(self, parcels: ParcelsWithFigures, stretch: Stretch) -> list[int]:
        form = ParcelFilter(self.request.query_params).form
        form.full_clean()
        if self.run and can_prefilter(form.cleaned_data):
            return prefiltered_keys(self.reader, form.cleaned_data, parcels, stretch)
        return first_keys(self.jurisdiction, parcels, stretch)

    def page(self, *fields: str, **expressions: Any) -> list[Figures]:
        assert isinstance(self.paginator, ParcelPages)
        parcels, stretch = self.filtered(), self.paginator.stretch(self.request)
        if search := self.search:
            keys = search.keys(parcels, stretch, self.first_keys)
            expressions["place"], self.paginator.ordering = search.place(), "place"
        else:
            keys = self.first_keys(parcels, stretch)
        found = self.reader.parcels().filter(pk__in=keys)
        rows = self.paginate_queryset(found.values(*fields, **expressions))
        return [as_output(row) for row in rows or []]


def as_output(row: Figures) -> Figures:
    return {OUTPUT_NAMES.get(name, name): value for name, value in row.items() if name != "place"}
