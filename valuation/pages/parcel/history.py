"""A parcel's sales, rolls, runs and overrides."""

from typing import Any

from django.db.models import F

from parcels.core.roles import ATTRIBUTE
from parcels.models import Assessment, Parcel
from valuation.pages.parcel.evidence import written
from valuation.services.review.overrides import awaiting_approval
from valuation.services.runs.reader import RunReader


def history_of(reader: RunReader, parcel: Parcel) -> dict[str, Any]:
    rolls = list(parcel.assessments.latest_first())
    # Analysts work on the overrides, and so see those that have not reached this run too.
    every = parcel.overrides.with_credits()
    overrides = list(every) if reader.is_analyst else reader.override_history(parcel)
    estimates = parcel.estimates.filter(run__in=list(reader.runs().values_list("pk", flat=True)))
    return {
        "sales": parcel.sales.distinct()
        .select_related("decided_by")
        .order_by(F("date").desc(nulls_last=True)),
        "rolls": rolls,
        "attributes": _attributes(parcel, rolls[0]) if rolls else {},
        "estimates": estimates.select_related("run").defer("inputs").order_by("-run_id"),
        "overrides": overrides,
        "current": next((each for each in overrides if each.withdrawn is None), None),
        "pending": reader.is_analyst and awaiting_approval(reader.jurisdiction, every).first(),
        "successors": parcel.successors.only("account"),
        "predecessors": parcel.predecessors.only("account"),
    }


def _attributes(parcel: Parcel, roll: Assessment) -> dict[str, str]:
    from parcels.services.frames import attribute_labels

    labels = attribute_labels(parcel.jurisdiction)
    return {
        labels.get(ATTRIBUTE + name, name): written(value, name)
        for name, value in sorted(roll.attributes.items())
        if value not in (None, "")
    }
