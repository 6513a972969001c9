"""Finds the run and the parcel that a page's address names."""

from django.db.models import QuerySet
from django.http import Http404, HttpRequest
from django.shortcuts import get_object_or_404

from parcels.models import Jurisdiction, Parcel, Role
from parcels.pages.guard import has_role
from valuation.models import Run
from valuation.services.runs import visible_run, visible_runs

LONGEST_KEY = 18


def runs_for(request: HttpRequest, jurisdiction: Jurisdiction) -> QuerySet[Run]:
    return visible_runs(jurisdiction, has_role(request, Role.ANALYST))


def is_key(text: str) -> bool:
    return text.isdecimal() and len(text) <= LONGEST_KEY


def find_run(request: HttpRequest, jurisdiction: Jurisdiction, key: int | str) -> Run:
    if run := is_key(str(key)) and visible_run(
        jurisdiction, has_role(request, Role.ANALYST), int(key)
    ):
        return run
    raise Http404


def asked_run(request: HttpRequest, jurisdiction: Jurisdiction) -> Run | None:
    key = request.GET.get("run")
    return find_run(request, jurisdiction, key) if key else None


def find_parcel(jurisdiction: Jurisdiction, id: str) -> Parcel:
    return get_object_or_404(jurisdiction.parcels.defer("geometry"), account=id)
