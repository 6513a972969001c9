"""Every step from pictures to a run."""

from collections.abc import Callable
from datetime import date
from functools import partial

from django.db.models import Exists, OuterRef

from condition.services.training import train_condition
from imagery.models import Photo
from imagery.services.vectors import extract_features
from parcels.models import Jurisdiction
from parcelsight.errors import NotEnoughDataError
from parcelsight.progress import stage
from parcelsight.summary import Summary
from valuation.models import Override
from valuation.services.estimation.estimate import estimate
from valuation.services.estimation.steps import STEPS
from valuation.services.training.discount import train_discount
from valuation.services.training.price import train_price


def revalue(
    *, jurisdiction: Jurisdiction, valuation_date: date | None = None, seed: int = 0
) -> Summary:
    steps: dict[str, Callable[..., Summary]] = {
        "extract_features": extract_features,
        "train_condition": partial(train_condition, seed=seed, chips_only_if_needed=True),
        "train_price": partial(train_price, valuation_date=valuation_date, seed=seed),
        "train_discount": partial(train_discount, valuation_date=valuation_date, seed=seed),
    }
    _forget_withdrawn_findings(jurisdiction)
    jurisdiction.refresh_from_db()
    done, skipped, trained_at = {}, {}, jurisdiction.inputs_revision
    for name, step in steps.items():
        try:
            with stage(STEPS[name]):
                done[name] = step(jurisdiction=jurisdiction)
        except NotEnoughDataError as error:
            skipped[name] = str(error)
    with stage(STEPS["estimate"]):
        done["estimate"] = estimate(
            jurisdiction=jurisdiction,
            valuation_date=valuation_date,
            skipped=skipped,
            trained_at=trained_at,
        )
    for summary in done.values():
        del summary["jurisdiction"]
    return {"jurisdiction": jurisdiction.slug, "skipped": skipped, **done}


def _forget_withdrawn_findings(jurisdiction: Jurisdiction) -> None:
    """A field check teaches the grader only while its override stands."""
    stands = Override.objects.current().filter(
        parcel=OuterRef("parcel"), condition=OuterRef("grade")
    )
    taught = Photo.objects.filter(parcel__jurisdiction=jurisdiction, is_finding=True)
    taught.exclude(Exists(stands)).update(grade="", graded_by=None, is_finding=False)
