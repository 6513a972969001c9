"""Records analysts' overrides. An earlier one is withdrawn, never erased."""

from typing import Any

from django.db.models import QuerySet
from django.utils import timezone

from parcels.models import Parcel, Topic
from parcels.services.audit import record
from valuation.models import Override, Run
from valuation.services.figures import parcels_with_figures
from valuation.services.runs import releasing


def put_override(*, override: Override) -> None:
    """What the new override leaves blank is carried over from the one that it replaces."""
    parcel = override.parcel
    changes = [f"condition to {override.condition}"] if override.condition else []
    changes += [] if override.price is None else [f"price to {override.price:,}"]
    with releasing(parcel.jurisdiction):
        standing, reason = parcel.overrides.filter(withdrawn=None), override.reason
        if earlier := standing.first():
            _carry_over(earlier, override)
        standing.update(withdrawn=timezone.now())
        override.full_clean()
        override.save()
        _audit(parcel, override.author, f"Set the {' and the '.join(changes)}. {reason}")


def withdraw_overrides(*, overrides: QuerySet[Override], user: Any = None) -> int:
    """Returns how many still stood."""
    count = 0
    for override in overrides.filter(withdrawn=None).select_related("parcel__jurisdiction"):
        with releasing(override.parcel.jurisdiction):
            if Override.objects.filter(pk=override.pk, withdrawn=None).update(
                withdrawn=timezone.now()
            ):
                _audit(override.parcel, user, "Withdrew the override.")
                count += 1
    return count


def regrades_since(run: Run) -> int:
    """How many parcels' overridden condition the run's prices do not follow."""
    touched = Override.objects.exclude(condition="").values("parcel")
    parcels = parcels_with_figures(run.jurisdiction, run)
    return parcels.filter(pk__in=touched, in_run=True, awaits_rerun=True).count()


def _carry_over(earlier: Override, override: Override) -> None:
    """A figure that is kept takes its own author and reason along."""
    for name in ("condition", "price"):
        if getattr(override, name) in ("", None) and getattr(earlier, name) not in ("", None):
            setattr(override, name, getattr(earlier, name))
            override.reason += (
                f" (The {name} is kept from {earlier.author}, {earlier.created:%Y-%m-%d}: "
                f"{earlier.reason})"
            )


def _audit(parcel: Parcel, user: Any, text: str) -> None:
    record(
        jurisdiction=parcel.jurisdiction, user=user, topic=Topic.OVERRIDE, text=text, parcel=parcel
    )
