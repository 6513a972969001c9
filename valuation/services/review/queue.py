"""The review queue: a run's doubtful estimates, less those that an analyst has dealt with."""

from datetime import timedelta
from itertools import chain
from typing import Any

import numpy as np
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Case, Count, Exists, Expression, F, OuterRef, Q, QuerySet, When
from django.db.models.functions import Coalesce

from condition.services.answers import teach_finding
from parcels.models import AuditEntry, Parcel, Topic
from parcels.services.audit import entry
from parcelsight.database.keys import key_list
from valuation.core.fields import RISKS
from valuation.models import Estimate, Override, Review, Run
from valuation.models.run import QUEUE_RANK, ROLL_VALUE_OR_ZERO
from valuation.services.review.overrides import put_override
from valuation.services.runs.cache import in_memory
from valuation.services.runs.columns import column_of

# A cleared parcel stays cleared in reruns of the same revaluation that keep its price this near.
SAME_PRICE = 0.05
SAME_REVALUATION = timedelta(days=183)
# The list of parcels without a price, which rank by their value on the roll.
UNPRICED = "unpriced"
FEW_ITEMS = 10_000
_LISTS = (*RISKS, UNPRICED)
_DEEDS: dict[str | None, str] = {
    Review.Outcome.CLEARED: "Cleared.",
    Review.Outcome.FIELD_CHECK: "Sent for a field check.",
    None: "Returned to the queue.",
}


def open_items(run: Run, risk: str, property_class: str | None = None) -> QuerySet[Any]:
    """The estimates that await review for one risk, each with its `rank` and money `at_risk`."""
    flagged = run.estimates.filter(_has_concern(risk))
    if property_class:
        flagged = flagged.filter(property_class=property_class)
        is_wanted = column_of(run, "property_class").is_in([property_class])
        keys = column_of(run, "parcel_id").values[is_wanted & _is_flagged(run, risk)]
        # The whole list would be read to find so few.
        if len(keys) <= FEW_ITEMS:
            flagged = flagged.filter(parcel__in=key_list(keys.tolist()))
    return flagged.exclude(_is_dealt_with(run)).annotate(
        at_risk=_amount_of(risk), rank=rank_of(risk)
    )


def rank_of(risk: str) -> F | Expression:
    return QUEUE_RANK if risk == "value_at_risk" else _amount_of(risk)


def _amount_of(risk: str) -> F | Coalesce:
    return ROLL_VALUE_OR_ZERO if risk == UNPRICED else F(risk)


@in_memory()
def flagged_counts(run: Run) -> dict[str, int]:
    return {risk: int(_is_flagged(run, risk).sum()) for risk in _LISTS}


def runs_with_open_items(runs: list[Run]) -> set[int]:
    firsts = [open_items(run, "value_at_risk").values_list("run", flat=True)[:1] for run in runs]
    return set(firsts[0].union(*firsts[1:]) if len(firsts) > 1 else chain(*firsts))


def open_counts(run: Run, property_class: str | None = None) -> dict[str, int]:
    """Counts each list's open items. Only those that analysts have touched are counted afresh."""
    flagged, estimates = flagged_counts(run), run.estimates.all()
    if property_class:
        is_wanted = column_of(run, "property_class").is_in([property_class])
        flagged = {risk: int((_is_flagged(run, risk) & is_wanted).sum()) for risk in _LISTS}
        estimates = estimates.filter(property_class=property_class)
    reviewed = Review.objects.values("parcel")
    overridden = Override.objects.current().order_by().values("parcel")
    touched = estimates.filter(_is_dealt_with(run), parcel__in=reviewed.union(overridden))
    done = touched.aggregate(
        **{f"done_{risk}": Count("parcel", filter=_has_concern(risk)) for risk in _LISTS}
    )
    return {risk: flagged[risk] - done[f"done_{risk}"] for risk in _LISTS}


@transaction.atomic
def review_parcels(
    *, run: Run, user: User, parcels: list[int], outcome: str | None, note: str = ""
) -> int:
    """An outcome of None returns the parcels to the queue. Returns how many were found."""
    found = list(run.jurisdiction.parcels.filter(pk__in=parcels).only("pk", "jurisdiction"))
    if outcome is None:
        Review.objects.filter(parcel__in=found).delete()
    else:
        estimates = run.estimates.filter(parcel__in=found)
        seen = {
            key: rest for key, *rest in estimates.values_list("parcel", "price", "photo_at_risk")
        }
        common = {
            "outcome": outcome,
            "note": note,
            "run": run,
            "author": user,
            "regraded": False,
            "assignee": None,
        }
        reviews = []
        for parcel in found:
            price, photo_at_risk = seen.get(parcel.pk, (None, None))
            reviews.append(
                Review(
                    parcel=parcel, price=price, doubted_photo=photo_at_risk is not None, **common
                )
            )
        Review.objects.bulk_create(
            reviews,
            update_conflicts=True,
            unique_fields=["parcel"],
            update_fields=[*common, "price", "doubted_photo", "created"],
        )
    text = f"{_DEEDS[outcome]} {note}".strip()
    AuditEntry.objects.bulk_create(
        entry(run.jurisdiction, user, Topic.REVIEW, text, parcel) for parcel in found
    )
    return len(found)


@transaction.atomic
def record_findings(*, run: Run, user: User, parcels: list[int], condition: str, note: str) -> int:
    """Closes field checks. A condition that was found becomes an override.

    It also grades the past year's photos of the building, so that the grader learns from it.
    """
    note = f"Field check: {note}"
    graded: QuerySet[Parcel] = run.jurisdiction.parcels.filter(pk__in=parcels if condition else [])
    for parcel in graded:
        put_override(
            override=Override(parcel=parcel, condition=condition, reason=note, author=user)
        )
        teach_finding(parcel=parcel, condition=condition, user=user)
    outcome = Review.Outcome.CLEARED
    count = review_parcels(run=run, user=user, parcels=parcels, outcome=outcome, note=note)
    # What was seen on the spot settles any doubt that a photo raises later.
    Review.objects.filter(parcel__in=graded).update(regraded=True, doubted_photo=True)
    return count


def _is_flagged(run: Run, risk: str) -> np.ndarray:
    if risk == UNPRICED:
        return np.isnan(column_of(run, "price").values)
    return column_of(run, risk).values


def _has_concern(risk: str) -> Q:
    return Q(price__isnull=True) if risk == UNPRICED else Q(**{f"{risk}__isnull": False})


def _is_dealt_with(run: Run) -> Q:
    reviews = Review.objects.filter(parcel=OuterRef("parcel"))
    recent = reviews.filter(
        run__valuation_date__range=(
            run.valuation_date - SAME_REVALUATION,
            run.valuation_date + SAME_REVALUATION,
        )
    )
    near = OuterRef("price") / (1 + SAME_PRICE), OuterRef("price") / (1 - SAME_PRICE)
    # A condition that was found reaches the price in the next run, which is no surprise.
    next_estimates = Estimate.objects.filter(
        parcel=OuterRef("parcel"),
        run__jurisdiction=run.jurisdiction_id,
        run__created__gt=OuterRef("created"),
    )
    cleared = recent.alias(
        next_price=Case(
            When(regraded=True, then=next_estimates.order_by("run_id").values("price")[:1])
        )
    ).filter(
        Q(price__gte=near[0], price__lte=near[1])
        | Q(next_price__gte=near[0], next_price__lte=near[1])
    )
    repriced = Override.objects.current().filter(parcel=OuterRef("parcel"), price__isnull=False)
    return (
        Q(Exists(repriced))
        | Exists(reviews.filter(outcome=Review.Outcome.FIELD_CHECK))
        | Exists(cleared.filter(doubted_photo=True))
        | Q(Exists(cleared), photo_at_risk=None)
        | Q(Exists(recent.filter(price=None)), price=None)
    )
