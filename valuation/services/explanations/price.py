"""Explains a price from the inputs and the model that its run kept."""

import pandas as pd

from valuation.core.explanations.price import comparable_sales, value_drivers
from valuation.core.explanations.results import Comparable, Drivers
from valuation.core.price.model import Inputs, PriceModel
from valuation.models import Estimate
from valuation.services.runs.cache import cached_model


def drivers(estimate: Estimate) -> Drivers:
    return value_drivers(*_model_and_inputs(estimate), estimate.price or 0)


def comparables(estimate: Estimate) -> list[Comparable]:
    valued = pd.Timestamp(estimate.run.valuation_date)
    return comparable_sales(
        *_model_and_inputs(estimate), estimate.parcel_id, estimate.price or 0, valued
    )


def _model_and_inputs(estimate: Estimate) -> tuple[PriceModel, Inputs]:
    record = estimate.run.price_model
    if record is None or estimate.inputs is None:
        raise ValueError("Only a price can be explained.")
    return cached_model(record, PriceModel), Inputs.from_bytes(bytes(estimate.inputs))
