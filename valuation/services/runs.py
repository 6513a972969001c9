"""Which run is current, and how one is published and frozen."""

from datetime import date

from django.db.models import Max
from django.utils import timezone

from parcels.models import Jurisdiction
from parcels.services.jurisdictions import writing
from parcelsight.errors import NotEnoughDataError
from valuation.models import Run


def current_run(jurisdiction: Jurisdiction) -> Run | None:
    """The published run, or the latest while none has been published."""
    return jurisdiction.runs.select_related("price_model").first()


def require_run(jurisdiction: Jurisdiction) -> Run:
    run = current_run(jurisdiction)
    if run is None:
        raise NotEnoughDataError(f"{jurisdiction} has no estimates yet. Run revalue.")
    return run


def default_valuation_date(jurisdiction: Jurisdiction) -> date:
    """The day of the latest valid sale, or today when no sale has a date."""
    valid = jurisdiction.sales.filter(valid=True, date__lte=date.today())
    return valid.aggregate(latest=Max("date"))["latest"] or date.today()


def publish_run(*, run: Run) -> None:
    with writing(run.jurisdiction.slug):
        run.jurisdiction.runs.filter(published=True).update(published=False)
        Run.objects.filter(pk=run.pk).update(published=True)


def freeze_run(*, run: Run) -> None:
    Run.objects.filter(pk=run.pk, frozen=None).update(frozen=timezone.now())
