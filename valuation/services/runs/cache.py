"""The caches of what is read from runs. None is ever emptied, since each key says what it is of.

What depends on a run alone stays in a worker's memory, under the run's state. What also depends on
overrides, sales or pictures is kept on disk, under that state and the jurisdiction's revision.
"""

from collections.abc import Callable, Sequence
from threading import Condition
from typing import Any, TypeVar, cast

from cachetools import LRUCache, cached
from django.core.cache import caches

from parcels.models import Jurisdiction, TrainedModel
from valuation.models import Run

Result = TypeVar("Result")
Function = TypeVar("Function", bound=Callable[..., Any])
# A request may pass over this many parcels. Work on more is left to a job.
QUICK_PARCELS = 50_000
# By the size of their files: two of a county's price models, or hundreds of a town's.
MAX_MODEL_BYTES = 400 * 2**20


def is_large(jurisdiction: Jurisdiction) -> bool:
    return jurisdiction.parcels.order_by("account")[QUICK_PARCELS:].exists()


def in_memory(count: int = 256) -> Callable[[Function], Function]:
    """Caches a function's latest results. A run among its arguments counts by its state."""

    def key(*arguments: object) -> tuple[object, ...]:
        return tuple(each.state if isinstance(each, Run) else each for each in arguments)

    return cast(Callable[[Function], Function], cached(LRUCache(count), key, condition=Condition()))


def on_disk(
    compute: Callable[[], Result],
    jurisdiction: Jurisdiction,
    runs: Sequence[Run] = (),
    *,
    patient: bool = True,
) -> tuple[Result | None, bool]:
    """Returns the result, and whether it is outdated. One that is of no run follows inputs only.

    Unless the caller is `patient`, a large jurisdiction gives its last result, or None.
    """
    slot = "-".join(map(str, [compute.__qualname__, jurisdiction.pk, *(run.pk for run in runs)]))
    revision = jurisdiction.revision if runs else jurisdiction.inputs_revision
    version = revision, [run.state for run in runs]
    kept_version, result = caches["results"].get(slot, (None, None))
    if kept_version != version:
        if not patient and is_large(jurisdiction):
            return result, True
        caches["results"].set(slot, (version, result := compute()))
    return result, False


def cached_model(record: TrainedModel, kind: type[Result]) -> Result:
    return _model_with_size(record, kind)[0]


# A run's models all fit, however large. Files are named by their content.
@cached(
    LRUCache(MAX_MODEL_BYTES, getsizeof=lambda kept: min(kept[1], MAX_MODEL_BYTES // 3)),
    key=lambda record, kind: record.file.name,
    condition=Condition(),
)
def _model_with_size(record: TrainedModel, kind: type) -> tuple[Any, int]:
    from parcels.services.trained import open_model

    return open_model(record, kind), record.file.size
