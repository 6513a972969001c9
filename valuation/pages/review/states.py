"""How parcels stand in review, for the forms that must not act on an outdated page."""

from collections.abc import Collection
from contextlib import AbstractContextManager

from django.http import HttpRequest

from parcels.models import Jurisdiction
from parcels.pages.versions import States, unchanged, versions_field
from valuation.models import Override, Review
from valuation.services.review.overrides import awaiting_approval

_OUTCOMES: dict[str, str] = {
    Review.Outcome.CLEARED: "cleared it",
    Review.Outcome.FIELD_CHECK: "sent it for a field check",
}


def parcel_versions(jurisdiction: Jurisdiction, parcels: Collection[int]) -> str:
    return versions_field(parcel_states(jurisdiction, parcels))


def parcels_unchanged(
    request: HttpRequest, jurisdiction: Jurisdiction, parcels: Collection[int]
) -> AbstractContextManager[None]:
    return unchanged(request, "parcel", lambda: parcel_states(jurisdiction, parcels))


def parcel_states(jurisdiction: Jurisdiction, parcels: Collection[int]) -> States:
    own = Override.objects.filter(parcel__in=parcels)
    overrides = {each.parcel_id: _told(each) for each in own.current().with_credits()}
    waiting = set(awaiting_approval(jurisdiction, own).values_list("parcel", flat=True))
    reviewed = Review.objects.filter(parcel__in=parcels).select_related("author", "assignee")
    reviews = {
        each.parcel_id: f" {each.author} {_OUTCOMES[each.outcome]}"
        + (f": “{each.note}”." if each.note else ".")
        for each in reviewed
    }
    ids = dict(jurisdiction.parcels.filter(pk__in=parcels).values_list("pk", "account"))
    # Apart from the rest, so that a finding made in the street does not depend on them.
    assignments = {
        f"{each.parcel_id} assignee": f"The check of parcel {ids[each.parcel_id]} is assigned to "
        f"{each.assignee or 'nobody'}."
        for each in reviewed
        if each.parcel_id in ids
    }
    return assignments | {
        str(key): f"Parcel {id} has {overrides.get(key, 'no override')}."
        + " That awaits approval." * (key in waiting)
        + reviews.get(key, "")
        for key, id in ids.items()
    }


def _told(override: Override) -> str:
    parts = []
    for condition, price, origin in override.credits:
        figures = [f"the condition {condition}"] if condition else []
        figures += [] if price is None else [f"the price {price:,}"]
        author = origin.author or "the command line"
        parts.append(f"{' and '.join(figures)} from {author} (“{origin.reason}”)")
    return ", and ".join(parts)
