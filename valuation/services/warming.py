"""What a web server loads before its first request, so that nobody waits for it."""

from contextlib import suppress
from importlib import import_module

from django.urls import get_resolver

from parcels.models import Jurisdiction
from parcelsight.errors import ParcelsightError
from valuation.services.model_cache import MODELS_IN_MEMORY
from valuation.services.runs import current_run

# Views import these late, so that commands start quickly.
_LATE_IMPORTS = (
    "condition.services.grading",
    "condition.services.labelling",
    "imagery.services.uploads",
    "parcels.services.frames",
    "parcels.services.importing.report",
    "valuation.services.areas",
    "valuation.services.explaining",
    "valuation.services.what_if",
)


def import_ahead() -> None:
    """Once, before the workers are forked, so that they share the memory."""
    get_resolver().check()
    for name in _LATE_IMPORTS:
        import_module(name)


def load_ahead() -> None:
    """In each worker, since the models' libraries start threads that a fork would lose."""
    from valuation.services.evidence import gather_evidence

    # Each has a price model and a discount model.
    for jurisdiction in Jurisdiction.objects.all()[: MODELS_IN_MEMORY // 2]:
        if run := current_run(jurisdiction):
            for estimate in run.estimates.exclude(price=None).order_by("parcel")[:1]:
                # A missing file is reported to whoever asks for it.
                with suppress(ParcelsightError):
                    gather_evidence(estimate.parcel, run)
