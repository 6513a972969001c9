"""Where each jurisdiction stands in its revaluation, in a fixed number of queries."""

from dataclasses import dataclass
from typing import Any

from django.db.models import Count, Exists, F, Func, Model, OuterRef, QuerySet, Subquery
from django.db.models.functions import Coalesce

from imagery.models import VIEWS
from parcels.models import Import, Jurisdiction, Sale
from parcels.models.sale import HELD
from valuation.models import Job, Review, Run
from valuation.services.review.queue import runs_with_open_items
from valuation.services.runs.cache import on_disk


@dataclass(frozen=True)
class Status:
    jurisdiction: Jurisdiction
    current: Run | None
    latest: Run | None
    # The latest, unless the office has gone back to an earlier one.
    under_way: Run | None
    # The latest revaluation.
    job: Job | None
    # How many parcels there are, and how many are `located` or have a `photo` or an `aerial`.
    counts: dict[str, int]
    # In a large jurisdiction they may be those of before the last import, or all zero.
    awaits_recount: bool
    # What the imported data lacks that will hurt the values.
    gaps: list[str]
    held_sales: int
    has_new_import: bool
    is_reviewed: bool
    open_checks: int
    is_exported: bool

    @property
    def has_parcels(self) -> bool:
        return self.awaits_recount or self.counts["parcels"] > 0

    @property
    def is_stale(self) -> bool:
        """Whether what the models read has changed since the latest run."""
        run = self.latest
        return run is not None and run.inputs_revision != self.jurisdiction.inputs_revision


def statuses(jurisdictions: QuerySet[Jurisdiction]) -> list[Status]:
    found = list(_annotated(jurisdictions))
    runs = Run.objects.select_related("study", "frozen_study", "price_model").in_bulk(
        [key for each in found for key in (each.current_run, each.latest_run, each.own_run)]
    )
    jobs = Job.objects.defer("summary").in_bulk([each.latest_job for each in found])
    unreviewed = runs_with_open_items([runs[each.own_run] for each in found if each.own_run])
    return [
        Status(
            each,
            runs.get(each.current_run),
            runs.get(each.latest_run),
            runs.get(each.own_run),
            jobs.get(each.latest_job),
            *parcel_counts(each, patient=False),
            gaps=each.gaps or [],
            held_sales=each.held_sales,
            has_new_import=each.has_new_import or not (each.latest_job or each.latest_run),
            is_reviewed=bool(each.own_run) and each.own_run not in unreviewed,
            open_checks=each.open_checks,
            is_exported=each.is_exported,
        )
        for each in found
    ]


def parcel_counts(jurisdiction: Jurisdiction, *, patient: bool) -> tuple[dict[str, int], bool]:
    """Returns `Status.counts`, and whether they are outdated."""

    def count() -> dict[str, int]:
        active = jurisdiction.parcels.active()
        return active.aggregate(parcels=Count("pk"), located=Count("longitude")) | {
            str(kind): active.filter(Exists(model.objects.filter(parcel=OuterRef("pk")))).count()
            for kind, model in VIEWS.items()
        }

    counts, is_outdated = on_disk(count, jurisdiction, patient=patient)
    return counts or dict.fromkeys(("parcels", "located", *VIEWS), 0), is_outdated


def _annotated(jurisdictions: QuerySet[Jurisdiction]) -> QuerySet[Any]:
    def own(model: type[Model], **conditions: object) -> QuerySet[Any]:
        return model._default_manager.filter(jurisdiction=OuterRef("pk"), **conditions)

    def last(rows: QuerySet[Any], field: str = "pk") -> Subquery:
        return Subquery(rows.order_by("-pk").values_list(field)[:1])

    revaluations = own(Job, kind=Job.Kind.REVALUATION)
    exports = own(Job, kind=Job.Kind.EXPORT, state=Job.State.DONE, run=OuterRef("own_run"))
    checks = Review.objects.open_checks().filter(run__jurisdiction=OuterRef("pk"))
    return jurisdictions.annotate(
        current_run=Subquery(own(Run).values("pk")[:1]),
        latest_run=last(own(Run)),
        own_run=last(Run.objects.filter(jurisdiction=OuterRef("pk")).under_way()),
        open_checks=Subquery(checks.values_list(Func(F("pk"), function="count"))),
        latest_job=last(revaluations),
        gaps=last(own(Import, undone=None, kind=Import.Kind.DATA), "summary__missing"),
        held_sales=Subquery(own(Sale).filter(HELD).values_list(Func(F("pk"), function="count"))),
        data_read=Coalesce(
            last(revaluations.filter(run=OuterRef("latest_run")), "started"),
            last(own(Run), "created"),
        ),
        has_new_import=Exists(
            own(Import, kind=Import.Kind.DATA, undone=None, created__gt=OuterRef("data_read"))
        ),
        is_exported=Exists(
            exports.filter(started__gt=F("run__frozen"), summary__has_key="with_price")
        ),
    )
