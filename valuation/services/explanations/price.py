"""Explains a price from the inputs and the model that its run kept."""

import pandas as pd

from valuation.core.explanations.comparables import comparable_sales
from valuation.core.explanations.drivers import value_drivers
from valuation.core.explanations.results import Comparable, Driver, Drivers
from valuation.core.fields import STARTS, STEPS
from valuation.core.price.model import Inputs, PriceModel
from valuation.models import ComparableChoice, Estimate, PriceMethod
from valuation.services.runs.cache import cached_model


def drivers(estimate: Estimate) -> Drivers:
    """A method's own steps come after what the price model makes of the parcel's facts."""
    amounts = estimate.steps or {}
    steps = [
        Driver(name=label, value=None, typical=None, amount=amounts[name])
        for name, label in STEPS.items()
        if name in amounts
    ]
    first = (estimate.price or 0) - sum(amounts.values())
    if estimate.price_method != PriceMethod.MARKET:
        return Drivers(start=STARTS[estimate.price_method], typical_price=first, drivers=steps)
    found = value_drivers(*_model_and_inputs(estimate), first)
    found["drivers"] = sorted(found["drivers"] + steps, key=lambda each: -abs(each["amount"]))
    return found


def comparables(estimate: Estimate) -> list[Comparable]:
    """Only the price model can adjust one sale to another parcel."""
    if estimate.price_method != PriceMethod.MARKET:
        return []
    run, price, steps = estimate.run, estimate.price or 0, estimate.steps or {}
    choices = ComparableChoice.objects.filter(subject=estimate.parcel_id).in_force(run)
    before_factor = price - steps.get("factor", 0)
    whole = before_factor - steps.get("unfinished", 0) - steps.get("share", 0)
    return comparable_sales(
        *_model_and_inputs(estimate),
        estimate.parcel_id,
        max(price, 1),
        pd.Timestamp(run.valuation_date),
        dict(choices.values_list("sold", "is_added")),
        standing=max(before_factor, 1) / max(whole, 1),
    )


def _model_and_inputs(estimate: Estimate) -> tuple[PriceModel, Inputs]:
    record = estimate.run.price_model
    if record is None or estimate.inputs is None:
        raise ValueError("Only a price can be explained.")
    return cached_model(record, PriceModel), Inputs.from_bytes(bytes(estimate.inputs))
