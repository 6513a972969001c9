"""Keeps the models that requests use in a web worker's memory."""

import threading
from collections import OrderedDict
from typing import Any

from parcels.models import TrainedModel
from parcels.services.trained import open_model

# By the size of their files. It holds two of a county's price models, or hundreds of a town's.
MOST_BYTES = 400 * 2**20
# Files are named by their content, so a kept model cannot go stale.
_MODELS: OrderedDict[str, tuple[Any, int]] = OrderedDict()
_KEEPING, _LOADING = threading.Lock(), threading.Lock()


def cached_model(record: TrainedModel, kind: type) -> Any:
    name = str(record.file.name)
    if model := _kept(name):
        return model
    # Requests that come together wait for one load.
    with _LOADING:
        if (model := _kept(name)) is None:
            _keep(name, model := open_model(record, kind), record.file.size)
    return model


def _kept(name: str) -> Any:
    with _KEEPING:
        if name not in _MODELS:
            return None
        _MODELS.move_to_end(name)
        return _MODELS[name][0]


def _keep(name: str, model: Any, size: int) -> None:
    """A price model and its discount model stay, however large."""
    with _KEEPING:
        _MODELS[name] = model, size
        while len(_MODELS) > 2 and sum(size for _, size in _MODELS.values()) > MOST_BYTES:
            _MODELS.popitem(last=False)
