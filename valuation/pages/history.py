"""A parcel's sales, rolls, runs and overrides."""

from typing import Any

from django.db.models import F, QuerySet

from parcels.core.roles import ATTRIBUTE
from parcels.models import Assessment, Parcel
from parcels.models.parcel import LATEST_ROLL_FIRST
from valuation.models import Run
from valuation.pages.evidence import written


def history_of(parcel: Parcel, runs: QuerySet[Run]) -> dict[str, Any]:
    rolls = list(parcel.assessments.order_by(LATEST_ROLL_FIRST))
    overrides = list(parcel.overrides.select_related("author"))
    estimates = parcel.estimates.filter(run__in=list(runs.values_list("pk", flat=True)))
    return {
        "sales": parcel.sales.distinct()
        .select_related("decided_by")
        .order_by(F("date").desc(nulls_last=True)),
        "rolls": rolls,
        "attributes": _attributes(parcel, rolls[0]) if rolls else {},
        "estimates": estimates.select_related("run").defer("inputs").order_by("-run_id"),
        "overrides": overrides,
        "standing": next((each for each in overrides if each.withdrawn is None), None),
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
