"""Keeps the models that requests use in a web worker's memory."""

from functools import lru_cache
from typing import Any

from parcels.models import TrainedModel
from parcels.services.trained import open_model
from valuation.models import PriceModelRecord

MODELS_IN_MEMORY = 8


def cached_model(record: TrainedModel, kind: type) -> Any:
    return _open(str(record.file.name), kind)


@lru_cache(MODELS_IN_MEMORY)
def _open(file: str, kind: Any) -> Any:
    """Files are named by their content, so a cached one cannot go stale."""
    return open_model(PriceModelRecord(file=file), kind)
