"""The current overrides beside the model's figures, and the changes that await an admin."""

from typing import Any

from django import forms
from django.db.models import OuterRef, Subquery
from django.http import HttpRequest, HttpResponse
from django.template.defaultfilters import pluralize
from django.utils import timezone

from parcels.models import Jurisdiction, Role
from parcels.pages.actions import ChosenForm, cleaned
from parcels.pages.guard import user_of
from parcelsight.paging import page_of
from valuation.models import Override, Run
from valuation.models.override import OverrideQuerySet
from valuation.pages.lookups import page_of_run
from valuation.pages.review.queue import review_list
from valuation.pages.review.states import parcels_unchanged
from valuation.services.review import overrides
from valuation.services.runs.reader import RunReader


class SeenForm(forms.Form):
    """When the page was shown. An admin approves nothing that came later."""

    seen = forms.DateTimeField(required=False)


@page_of_run(Role.ANALYST, latest=True)
def override_list(request: HttpRequest, reader: RunReader) -> HttpResponse:
    return review_list(request, reader, "overrides", _current, _withdraw)


@page_of_run(Role.ANALYST, to_post=Role.ADMIN, latest=True)
def approvals(request: HttpRequest, reader: RunReader) -> HttpResponse:
    return review_list(request, reader, "approvals", _pending, _decide)


def approval_note(jurisdiction: Jurisdiction, parcels: list[int]) -> str:
    """What to add to the message after a change of these parcels' overrides."""
    changed = Override.objects.filter(parcel__in=parcels)
    waits = overrides.awaiting_approval(jurisdiction, changed).exists()
    return " The published run follows once an admin approves." * waits


def _current(request: HttpRequest, run: Run) -> dict[str, Any]:
    listed = Override.objects.within(run.jurisdiction).current()
    return {"rows": page_of(request, _beside(listed, run, "model_price", "model_condition"), "-id")}


def _pending(request: HttpRequest, run: Run) -> dict[str, Any]:
    seen, published = timezone.now(), RunReader.open(run.jurisdiction).required_run
    listed = overrides.awaiting_approval(run.jurisdiction, Override.objects.all())
    listed = _beside(listed, published, "price", "condition", "model_price", "model_condition")
    return {"rows": page_of(request, listed, "-id"), "seen": seen.isoformat(), "public": published}


def _beside(listed: OverrideQuerySet, run: Run, *fields: str) -> OverrideQuerySet:
    """Adds the run's figures of each override's parcel, as `run_price` and so on."""
    figures = RunReader.of(run).parcels(details=False).filter(pk=OuterRef("parcel"))
    return (
        listed.with_credits()
        .select_related("parcel")
        .defer("parcel__geometry")
        .annotate(**{f"run_{name}": Subquery(figures.values(name)) for name in fields})
    )


def _chosen(request: HttpRequest) -> OverrideQuerySet:
    return Override.objects.filter(pk__in=cleaned(ChosenForm(request.POST))["chosen"])


def _withdraw(request: HttpRequest, run: Run) -> str:
    place, chosen = run.jurisdiction, _chosen(request)
    parcels, user = [each.parcel_id for each in chosen], user_of(request)
    with parcels_unchanged(request, place, parcels):
        count = overrides.withdraw_overrides(jurisdiction=place, chosen=chosen, user=user)
    note = approval_note(place, parcels)
    return f"Withdrew {count} override{pluralize(count)}.{note}"


def _decide(request: HttpRequest, run: Run) -> str:
    if request.POST.get("action") == "approve_all":
        return _settle(request, run.jurisdiction, Override.objects.all())
    chosen = _chosen(request)
    with parcels_unchanged(request, run.jurisdiction, [each.parcel_id for each in chosen]):
        return _settle(request, run.jurisdiction, chosen)


def _settle(request: HttpRequest, place: Jurisdiction, chosen: OverrideQuerySet) -> str:
    actor = request.user
    if request.POST.get("action") == "reject":
        count = overrides.reject_overrides(jurisdiction=place, chosen=chosen, actor=actor)
        return f"Rejected {count} change{pluralize(count)}."
    seen = cleaned(SeenForm(request.POST))["seen"]
    count = overrides.approve_overrides(jurisdiction=place, chosen=chosen, actor=actor, seen=seen)
    return f"Approved {count} change{pluralize(count)}."
