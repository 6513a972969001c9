"""What a web server loads ahead of its requests, so that nobody waits for it."""

from contextlib import suppress
from importlib import import_module

from django.urls import get_resolver

from parcelsight.errors import ParcelsightError
from valuation.core.runs.columns import SOURCE_FIELDS
from valuation.models import Run
from valuation.services.explanations.evidence import gather_evidence
from valuation.services.runs.cache import in_memory
from valuation.services.runs.columns import column_of
from valuation.services.runs.reader import RunReader

SLOW_TO_LOAD = 10_000
# Views import these late, so that commands start quickly.
_LATE_IMPORTS = (
    "condition.services.grading",
    "condition.services.labelling",
    "imagery.services.uploads",
    "parcels.services.frames",
    "parcels.services.importing.report",
    "valuation.services.map.areas",
    "valuation.services.explanations.price",
    "valuation.services.explanations.what_if",
)


def import_ahead() -> None:
    """Once, before the workers are forked, so that they share the memory."""
    get_resolver().check()
    for name in _LATE_IMPORTS:
        import_module(name)


def load_ahead() -> None:
    """In each worker, since the models' libraries start threads that a fork would lose.

    It loads what the latest large runs need, if it has not yet. Small ones load in a moment.
    """
    large = Run.objects.filter(parcel_count__gte=SLOW_TO_LOAD)
    for run in {*large[:1], *large.order_by("-pk")[:1]}:
        _load(run)


@in_memory()
def _load(run: Run) -> None:
    for estimate in run.estimates.exclude(price=None).order_by("parcel")[:1]:
        # A missing file is reported to whoever asks for it.
        with suppress(ParcelsightError):
            gather_evidence(RunReader.of(run), estimate.parcel)
    for name in SOURCE_FIELDS:
        column_of(run, name)
