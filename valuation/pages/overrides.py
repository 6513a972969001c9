"""The overrides that stand, beside the model's figures."""

from django.db.models import OuterRef, Subquery
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.template.defaultfilters import pluralize

from parcels.models import Jurisdiction, Role
from parcels.pages import page
from parcels.pages.actions import ChosenForm, act, cleaned
from parcelsight.paging import page_of
from valuation.models import Override
from valuation.pages.lookups import run_under_review
from valuation.pages.review import review_context
from valuation.services.figures import parcels_with_figures
from valuation.services.overrides import withdraw_overrides


@page(Role.ANALYST)
def override_list(request: HttpRequest, jurisdiction: Jurisdiction) -> HttpResponse:
    standing = Override.objects.filter(parcel__jurisdiction=jurisdiction, withdrawn=None)

    def withdraw() -> str:
        chosen = standing.filter(pk__in=cleaned(ChosenForm(request.POST))["chosen"])
        count = withdraw_overrides(overrides=chosen, user=request.user)
        return f"Withdrew {count} override{pluralize(count)}."

    if request.method == "POST":
        return act(request, withdraw)
    run = run_under_review(request, jurisdiction)
    if run is None:
        return render(request, "valuation/review/base.html")
    figures = parcels_with_figures(jurisdiction, run).filter(pk=OuterRef("parcel"))
    listed = (
        standing.select_related("parcel", "author")
        .defer("parcel__geometry")
        .annotate(**{n: Subquery(figures.values(n)) for n in ("model_price", "model_condition")})
    )
    context = {"rows": page_of(request, listed, "-id"), "tab": "overrides"}
    return render(request, "valuation/review/overrides.html", review_context(run) | context)
