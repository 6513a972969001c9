"""A run's price model as a table of rates."""

import pandas as pd

from valuation.core.explanations.rate_table import rate_table, rated_classes
from valuation.core.explanations.results import RateTable
from valuation.core.price.model import PriceModel
from valuation.models import Run
from valuation.services.runs.cache import cached_model, in_memory


def classes_of(run: Run) -> list[str]:
    return rated_classes(_model(run))


@in_memory(32)
def rates_of(run: Run, property_class: str | None) -> RateTable:
    return rate_table(_model(run), property_class, pd.Timestamp(run.valuation_date))


def _model(run: Run) -> PriceModel:
    if run.price_model is None:
        raise ValueError("Only a price model has rates.")
    return cached_model(run.price_model, PriceModel)
