"""Finds the run and the parcel that a page's address names."""

from django.db.models import QuerySet
from django.http import Http404, HttpRequest
from django.shortcuts import get_object_or_404

from parcels.models import Jurisdiction, Parcel, Role
from parcels.pages.guard import has_role
from valuation.models import Run
from valuation.services.runs import visible_runs


def runs_for(request: HttpRequest, jurisdiction: Jurisdiction) -> QuerySet[Run]:
    return visible_runs(jurisdiction, has_role(request, Role.ANALYST))


def find_run(request: HttpRequest, jurisdiction: Jurisdiction, key: int | str) -> Run:
    if not str(key).isdecimal() or len(str(key)) > 18:
        raise Http404
    runs = runs_for(request, jurisdiction).select_related("price_model", "discount_model")
    return get_object_or_404(runs, pk=key)


def asked_run(request: HttpRequest, jurisdiction: Jurisdiction) -> Run | None:
    key = request.GET.get("run")
    return find_run(request, jurisdiction, key) if key else None


def find_parcel(jurisdiction: Jurisdiction, id: str) -> Parcel:
    return get_object_or_404(jurisdiction.parcels.defer("geometry"), account=id)
