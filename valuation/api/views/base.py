"""What the views share. Each answer comes from one run."""

from functools import cached_property
from typing import Any

from django.db.models import Q, QuerySet
from django.http import Http404
from django_filters.rest_framework import DjangoFilterBackend
from drf_spectacular.openapi import AutoSchema
from drf_spectacular.utils import OpenApiParameter
from rest_framework import serializers
from rest_framework.exceptions import ValidationError
from rest_framework.generics import GenericAPIView

from parcels.api import JurisdictionView
from parcels.models import Parcel
from parcels.services.search import Stretch, first_keys
from parcelsight.errors import InputError
from valuation.api.filters import ParcelFilter
from valuation.api.paging import ParcelPages
from valuation.models import Run
from valuation.services.figures import (
    DETAIL_FIELDS,
    SHOWN_FIELDS,
    detailed_figures,
    is_listed,
)
from valuation.services.runs import current_run, require_run, visible_run
from valuation.services.sifting import can_sift, sifted_keys

PARCEL_FIELDS = ("account", *SHOWN_FIELDS, "address", "longitude", "latitude", *DETAIL_FIELDS)
NO_PARCEL = "There is no such parcel."


class RunSchema(AutoSchema):
    def get_override_parameters(self) -> list[Any]:
        text = "A run other than the current one. Only analysts may name a draft."
        return [OpenApiParameter("run", int, description=text)]


class RunView(JurisdictionView):
    schema = RunSchema()

    @cached_property
    def run(self) -> Run | None:
        if not (wanted := self.request.query_params.get("run")):
            return current_run(self.jurisdiction)
        try:
            key = serializers.IntegerField().run_validation(wanted)
        except ValidationError as error:
            raise ValidationError({"run": error.detail}) from error
        if run := visible_run(self.jurisdiction, self.is_analyst, key):
            return run
        raise Http404("There is no such run, or it is a draft that only analysts see.")

    def required_run(self) -> Run:
        return self.run or require_run(self.jurisdiction)

    def about_run(self) -> dict[str, Any]:
        names = {"run": "pk", "valuation_date": "valuation_date", "price_target": "price_target"}
        return {name: getattr(self.run, field, None) for name, field in names.items()}

    def parcels(self) -> QuerySet[Any]:
        return detailed_figures(self.jurisdiction, self.run)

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

    def listed(self) -> Q:
        return is_listed(self.run)

    def filtered(self) -> QuerySet[Any]:
        by_facts = any(map(self.request.query_params.get, ("class", "neighborhood")))
        if by_facts and not (self.run and "classes" in self.run.map_facts):
            raise InputError("Classes and neighborhoods come with the next run. Run estimate.")
        return self.filter_queryset(self.parcels().filter(self.listed()))

    def first_keys(self, parcels: QuerySet[Any], stretch: Stretch) -> list[int]:
        form = ParcelFilter(self.request.query_params).form
        form.full_clean()
        if self.run and can_sift(form.cleaned_data):
            return sifted_keys(self.run, form.cleaned_data, parcels, stretch)
        return first_keys(self.jurisdiction, parcels, stretch)

    def page(self, *fields: str, **expressions: Any) -> list[dict[str, Any]]:
        assert isinstance(self.paginator, ParcelPages)
        keys = self.first_keys(self.filtered(), self.paginator.stretch(self.request))
        found = self.parcels().filter(pk__in=keys)
        rows = self.paginate_queryset(found.values(*fields, **expressions))
        return [with_id(row) for row in rows or []]


def with_id(row: dict[str, Any]) -> dict[str, Any]:
    """The API's `id` is the office's, which the database calls `account`."""
    return {"id" if name == "account" else name: value for name, value in row.items()}
