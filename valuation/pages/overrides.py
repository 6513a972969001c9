"""The overrides that stand, beside the model's figures."""

from typing import Any

from django.db.models import OuterRef, QuerySet, Subquery
from django.http import HttpRequest, HttpResponse
from django.template.defaultfilters import pluralize

from parcels.models import Jurisdiction, Role
from parcels.pages import page
from parcels.pages.actions import ChosenForm, cleaned
from parcelsight.paging import page_of
from valuation.models import Override, Run
from valuation.pages.review import review_list
from valuation.services.figures import parcels_with_figures
from valuation.services.overrides import withdraw_overrides


@page(Role.ANALYST)
def override_list(request: HttpRequest, jurisdiction: Jurisdiction) -> HttpResponse:
    return review_list(request, jurisdiction, "overrides", _listed, _withdraw)


def _standing(run: Run) -> QuerySet[Override]:
    return Override.objects.filter(parcel__jurisdiction=run.jurisdiction_id, withdrawn=None)


def _listed(request: HttpRequest, run: Run) -> dict[str, Any]:
    figures = parcels_with_figures(run.jurisdiction, run).filter(pk=OuterRef("parcel"))
    listed = (
        _standing(run)
        .select_related("parcel", "author")
        .defer("parcel__geometry")
        .annotate(**{n: Subquery(figures.values(n)) for n in ("model_price", "model_condition")})
    )
    return {"rows": page_of(request, listed, "-id")}


def _withdraw(request: HttpRequest, run: Run) -> str:
    chosen = _standing(run).filter(pk__in=cleaned(ChosenForm(request.POST))["chosen"])
    count = withdraw_overrides(overrides=chosen, user=request.user)
    return f"Withdrew {count} override{pluralize(count)}."
