"""What a run's models would say of a parcel with other facts. Nothing is stored."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from parcels.models import Parcel
from parcelsight.errors import NotEnoughDataError
from parcelsight.summary import Summary
from valuation.core.appraisal import Appraiser
from valuation.core.discount.model import DiscountModel
from valuation.core.explanations.results import Fact
from valuation.core.explanations.what_if import ValuedParcel
from valuation.core.methods.model import MethodModel
from valuation.core.price.model import Inputs, PriceModel
from valuation.models import Run
from valuation.services.runs.cache import cached_model


def what_if_inputs(*, run: Run, parcel: Parcel) -> list[Fact]:
    return _valued(run, parcel).changeable()


def what_if(*, run: Run, parcel: Parcel, changes: Mapping[str, Any]) -> Summary:
    """`changes` go by the facts' names or labels. Overrides made since the run play no part."""
    valued = _valued(run, parcel)
    figures, before = valued.changed(changes), valued.kept
    return figures | {
        "run": run.pk,
        "run_price": before["price"],
        "run_discount": before["discount"],
        "price_change": None
        if None in (figures["price"], before["price"])
        else figures["price"] - before["price"],
    }


def _valued(run: Run, parcel: Parcel) -> ValuedParcel:
    stored = run.estimates.filter(parcel=parcel.pk).values().first()
    if stored is None:
        raise NotEnoughDataError(f"The parcel is not in run {run.pk}.")
    kept: dict[str, Any] = {name: None if value == "" else value for name, value in stored.items()}
    kept |= {"longitude": parcel.longitude, "latitude": parcel.latitude}
    inputs = Inputs.from_bytes(bytes(kept["inputs"])) if kept["inputs"] else None
    price, discount, methods = run.price_model, run.discount_model, run.method_model
    appraiser = Appraiser(
        cached_model(price, PriceModel)
        if price and (inputs or methods)
        else stored["price_reason"],
        cached_model(discount, DiscountModel) if discount else stored["discount_reason"],
        why_photos_are_ungraded="",
        methods=cached_model(methods, MethodModel) if methods else None,
    )
    return ValuedParcel(appraiser, kept, inputs, pd.Timestamp(run.valuation_date))
