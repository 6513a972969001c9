"""Records which sales an analyst drops from, or adds to, a parcel's comparables."""

from django.utils import timezone

from parcels.models import Parcel, Topic
from parcels.services.audit import Actor, record
from parcelsight.errors import InputError
from valuation.core.price.model import PriceModel
from valuation.models import ComparableChoice, Run
from valuation.services.review.overrides import releasing
from valuation.services.runs.cache import cached_model

MAX_ADDED = 5


def choose_comparable(*, run: Run, parcel: Parcel, id: str, is_added: bool, actor: Actor) -> None:
    """The choice holds in every draft, and in the runs that are published or frozen afterwards."""
    sold = run.jurisdiction.parcels.filter(account=id).first()
    model = cached_model(run.price_model, PriceModel) if run.price_model else None
    if sold is None or sold == parcel or model is None or sold.pk not in model.sold.parcels:
        raise InputError(f"{id} is no other parcel with a valid sale in the run’s sales window.")
    with releasing(run.jurisdiction):
        _require_draft(run)
        current = parcel.comparable_choices.current()
        earlier = current.filter(sold=sold).first()
        if earlier and earlier.is_added == is_added:
            return
        if is_added and current.filter(is_added=True).count() >= MAX_ADDED:
            raise InputError(f"At most {MAX_ADDED} comparables can be added. Drop one first.")
        current.filter(sold=sold).update(withdrawn=timezone.now())
        choice = ComparableChoice.objects.create(subject=parcel, sold=sold, is_added=is_added)
        record(run.jurisdiction, actor, Topic.REVIEW, str(choice), parcel)


def reset_comparables(*, run: Run, parcel: Parcel, actor: Actor) -> None:
    with releasing(run.jurisdiction):
        _require_draft(run)
        if parcel.comparable_choices.current().update(withdrawn=timezone.now()):
            text = "Went back to the model’s own comparables."
            record(run.jurisdiction, actor, Topic.REVIEW, text, parcel)


def _require_draft(run: Run) -> None:
    if run.frozen:
        raise InputError(f"{run} is frozen, and keeps the comparables of its freeze.")
    if run.published:
        raise InputError(f"{run} is published. Choose its comparables in a draft.")
