"""Which run is current, and how one is published and frozen."""

from contextlib import AbstractContextManager
from copy import copy
from datetime import date, datetime
from functools import cache, lru_cache
from typing import Any

from django.db.models import Max, Q, QuerySet, Subquery
from django.db.models.functions import Coalesce
from django.utils import timezone

from parcels.models import Jurisdiction, Topic
from parcels.services.audit import record
from parcelsight.database.locks import exclusive_transaction
from parcelsight.database.prepared import Prepared, argument, sql_of
from parcelsight.errors import NotEnoughDataError
from valuation.models import Publication, Run
from valuation.services.frozen_records import keep_records

RUNS_IN_MEMORY = 256
# Nothing else of a run ever changes. `created` tells apart runs of one key, as after a restore.
STATE = ("pk", "created", "published", "frozen")


def current_run(jurisdiction: Jurisdiction) -> Run | None:
    """The published run, or the latest while none has been published."""
    state = _current().first(jurisdiction.pk)
    if state is None:
        return None
    run = copy(_run_in_state(*state))
    run.jurisdiction = jurisdiction
    return run


@cache
def _current() -> Prepared:
    return Prepared(sql_of(current_state(argument(1))))


def current_state(jurisdiction: Any) -> QuerySet[Any]:
    return Run.objects.filter(jurisdiction=jurisdiction).values(*STATE)[:1]


@lru_cache(RUNS_IN_MEMORY)
def _run_in_state(key: int, created: datetime, published: bool, frozen: datetime | None) -> Run:
    run = Run.objects.select_related("price_model").get(pk=key)
    run.published, run.frozen = published, frozen
    return run


def require_run(jurisdiction: Jurisdiction) -> Run:
    run = current_run(jurisdiction)
    if run is None:
        raise NotEnoughDataError(f"{jurisdiction} has no estimates yet. Run revalue.")
    return run


def is_plausible_valuation_date(day: date) -> bool:
    return 1900 < day.year <= date.today().year + 10


def default_valuation_date(jurisdiction: Jurisdiction) -> date:
    """The day of the latest valid sale, or today when no sale has a date."""
    valid = jurisdiction.sales.filter(valid=True, date__lte=date.today())
    return valid.aggregate(latest=Max("date"))["latest"] or date.today()


def visible_runs(jurisdiction: Jurisdiction, may_see_drafts: bool) -> QuerySet[Run]:
    """Others see the runs that were published or frozen, and those from before the first was."""
    if may_see_drafts:
        return jurisdiction.runs.all()
    released = Q(published=True) | Q(publication__isnull=False)
    first = Subquery(jurisdiction.runs.filter(released).order_by("pk").values("pk")[:1])
    return jurisdiction.runs.filter(
        released | Q(frozen__isnull=False) | Q(pk__lte=Coalesce(first, "pk"))
    )


def visible_run(jurisdiction: Jurisdiction, may_see_drafts: bool, key: int) -> Run | None:
    runs = visible_runs(jurisdiction, may_see_drafts).select_related("price_model")
    return runs.filter(pk=key).first()


def releasing(jurisdiction: Jurisdiction) -> AbstractContextManager[None]:
    """One transaction, during which nobody else publishes, freezes or overrides."""
    return exclusive_transaction(f"release {jurisdiction.slug}")


def publish_run(*, run: Run, user: Any = None) -> None:
    with releasing(run.jurisdiction):
        published = run.jurisdiction.runs.filter(published=True)
        before = published.first()
        if before == run:
            return
        marks = [Publication(run=each) for each in (before, run) if each]
        Publication.objects.bulk_create(marks, ignore_conflicts=True)
        published.update(published=False)
        Run.objects.filter(pk=run.pk).update(published=True)
        text = f"Published run {run.pk}{f' in place of run {before.pk}' if before else ''}."
        record(jurisdiction=run.jurisdiction, user=user, topic=Topic.RUN, text=text)


def freeze_run(*, run: Run, user: Any = None) -> None:
    """From now on the run keeps today's overrides, addresses, pictures and sales."""
    with releasing(run.jurisdiction):
        unfrozen = Run.objects.filter(pk=run.pk, frozen=None)
        if unfrozen.exists():
            keep_records(run=run)
            unfrozen.update(frozen=timezone.now())
            text = f"Froze run {run.pk}."
            record(jurisdiction=run.jurisdiction, user=user, topic=Topic.RUN, text=text)
