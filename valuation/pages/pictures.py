"""A parcel's photos and aerial chips, the latest first."""

from django.db.models import F

from imagery.models import VIEWS
from parcels.models import Parcel
from parcelsight.summary import Summary
from valuation.models import Run


def pictures_of(parcel: Parcel, run: Run | None) -> list[Summary]:
    latest_first = F("taken").desc(nulls_last=True)
    return [
        {
            "kind": kind,
            "digest": view.picture_id,
            "taken": view.taken,
            "grade": getattr(view, "grade", ""),
        }
        for kind, model in VIEWS.items()
        for view in model.objects.filter(parcel=parcel).order_by(latest_first, "-pk")
    ]
