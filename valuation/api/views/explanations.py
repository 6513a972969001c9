"""What lies behind one parcel's figures. The services load pandas, so they are imported late."""

from functools import cached_property

from drf_spectacular.utils import OpenApiExample, extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from valuation.api.serializers import explanations
from valuation.api.serializers.history import HistorySerializer
from valuation.api.views.base import RunView
from valuation.core.explanations.results import indicated_value
from valuation.models import Estimate
from valuation.services.review.doubts import check_year_built


class PriceView(RunView):
    throttle_scope = "costly"

    @cached_property
    def priced(self) -> Estimate | None:
        estimate = self.reader.estimate_of(self.parcel)
        return estimate if estimate and estimate.price is not None else None

    def why_unpriced(self) -> str:
        figures = self.reader.figures_of(self.parcel)
        return figures["price_reason"] if figures["price"] is None else "The model gave no price."


class ParcelDrivers(PriceView):
    @extend_schema(
        operation_id="drivers",
        summary="What makes up a parcel's price",
        responses=explanations.DriversSerializer,
    )
    def get(self, request: Request, slug: str, id: str) -> Response:
        from valuation.services.explanations.price import drivers

        if self.priced:
            answer = {"price": self.priced.price, **drivers(self.priced), "reason": None}
        else:
            empty = dict.fromkeys(["price", "start", "typical_price"])
            answer = {**empty, "drivers": [], "reason": self.why_unpriced()}
        return Response(explanations.DriversSerializer(answer).data)


class ParcelComparables(PriceView):
    @extend_schema(
        operation_id="comparables",
        summary="Sales of like parcels, adjusted line by line",
        responses=explanations.ComparablesSerializer,
    )
    def get(self, request: Request, slug: str, id: str) -> Response:
        from valuation.services.explanations.price import comparables

        found = comparables(self.priced) if self.priced else []
        if self.priced:
            why = f"The {self.priced.price_method} method compares no sales."
            answer = {"comparables": found, "reason": None if found else why}
        else:
            answer = {"comparables": [], "reason": self.why_unpriced()}
        indicated = {"indicated_value": indicated_value(found)}
        return Response(explanations.ComparablesSerializer(answer | indicated).data)


class WhatIf(PriceView):
    @extend_schema(
        operation_id="what_if_facts",
        summary="The facts that a what-if may change",
        responses=explanations.FactsSerializer,
    )
    def get(self, request: Request, slug: str, id: str) -> Response:
        from valuation.services.explanations.what_if import what_if_inputs

        run = self.reader.required_run
        return Response({"run": run.pk, "facts": what_if_inputs(run=run, parcel=self.parcel)})

    @extend_schema(
        operation_id="what_if",
        summary="A parcel's figures if some facts were different. Nothing is stored",
        request=explanations.ChangesSerializer,
        responses=explanations.WhatIfSerializer,
        examples=[OpenApiExample("Repaired", {"changes": {"condition": "A"}}, request_only=True)],
    )
    def post(self, request: Request, slug: str, id: str) -> Response:
        from valuation.services.explanations.what_if import what_if

        asked = explanations.ChangesSerializer(data=request.data)
        asked.is_valid(raise_exception=True)
        run, changes = self.reader.required_run, asked.validated_data["changes"]
        check_year_built(run, changes)
        return Response(what_if(run=run, parcel=self.parcel, changes=changes))


class ParcelHistory(RunView):
    @extend_schema(
        operation_id="history",
        summary="A parcel's sales, rolls, estimates and overrides",
        responses=HistorySerializer,
    )
    def get(self, request: Request, slug: str, id: str) -> Response:
        parcel = self.parcel
        runs = self.reader.runs().filter(pk__lte=self.run.pk if self.run else 0)
        history = {
            "sales": parcel.sales.distinct().order_by("date"),
            "rolls": parcel.assessments.order_by("roll_year"),
            "estimates": parcel.estimates.filter(run__in=runs)
            .select_related("run")
            .order_by("run_id"),
            "overrides": self.reader.override_history(parcel)[::-1],
        }
        return Response(HistorySerializer(history).data)
