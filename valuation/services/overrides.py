"""Records analysts' overrides. An earlier one is withdrawn, never erased."""

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from valuation.models import Override


@transaction.atomic
def put_override(*, override: Override) -> None:
    """What the new override leaves blank is carried over from the one that it replaces."""
    standing = Override.objects.filter(parcel=override.parcel, withdrawn=None)
    if earlier := standing.select_for_update().first():
        override.condition = override.condition or earlier.condition
        override.price = earlier.price if override.price is None else override.price
    withdraw_overrides(overrides=standing)
    override.full_clean()
    override.save()


def withdraw_overrides(*, overrides: QuerySet[Override]) -> int:
    return overrides.filter(withdrawn=None).update(withdrawn=timezone.now())
