"""Finds the run and the parcel that a page's address names."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.http import Http404, HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404, render
from django.urls import reverse

from parcels.models import Jurisdiction, Parcel, Role
from parcels.pages.guard import View, has_role, page, role_of
from parcelsight.errors import NotFoundError
from valuation.models import Run
from valuation.services.runs.reader import HiddenRunError, RunReader

LONGEST_KEY = 18


def page_of_run(
    role: Role = Role.VIEWER, *, to_post: Role = Role.ANALYST, latest: bool = False
) -> Callable[[View], View]:
    """As `page`, but gives the view a reader of the run in the route or in `?run=`.

    Without either it is the current run. With `latest`, analysts get the one under way.
    """

    def decorate(view: View) -> View:
        @page(role, to_post=to_post)
        @wraps(view)
        def opened(request: HttpRequest, place: Jurisdiction, **route: Any) -> HttpResponseBase:
            number = route.pop("run") if "run" in route else asked_number(request, "run")
            if latest and number is None and has_role(request, Role.ANALYST):
                number = place.runs.under_way().values_list("pk", flat=True).first()
            try:
                return view(request, RunReader.open(place, number, role_of(request)), **route)
            except HiddenRunError as error:
                context = {"error": error, "url": _same_page_of(request, error.published)}
                return render(request, "valuation/runs/hidden.html", context, status=404)
            except NotFoundError as error:
                raise Http404 from error

        return opened

    return decorate


def is_key(text: str) -> bool:
    return text.isdecimal() and len(text) <= LONGEST_KEY


def asked_number(request: HttpRequest, parameter: str) -> int | None:
    if (text := request.GET.get(parameter)) and not is_key(text):
        raise Http404
    return int(text) if text else None


def find_parcel(reader: RunReader, id: str) -> Parcel:
    return get_object_or_404(reader.jurisdiction.parcels.defer("geometry"), account=id)


def _same_page_of(request: HttpRequest, run: Run) -> str:
    route, query = request.resolver_match, request.GET.copy()
    assert route
    if "run" in route.kwargs:
        return reverse(route.view_name, kwargs=route.kwargs | {"run": run.pk})
    if query.pop("run", None):
        return f"{request.path}?{query.urlencode()}".rstrip("?")
    return reverse("run_page", args=[route.kwargs["slug"], run.pk])
