"""Where each jurisdiction stands in its revaluation, in a fixed number of queries."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.db.models import Count, Exists, F, Func, OuterRef, QuerySet, Subquery
from django.db.models.functions import Coalesce, Greatest

from imagery.models import VIEWS
from parcels.models import AuditEntry, Import, Jurisdiction, Sale, Topic
from parcels.models.sale import HELD
from valuation.models import Job, Override, Run
from valuation.services.jobs import settled
from valuation.services.remembering import is_large, latest
from valuation.services.reviewing import runs_with_open_items

_FEED_THE_MODELS = (Topic.IMPORT, Topic.PICTURES, Topic.SALE, Topic.MODEL_SETTINGS)


@dataclass(frozen=True)
class Standing:
    jurisdiction: Jurisdiction
    current: Run | None
    latest: Run | None
    job: Job | None
    # How many parcels there are, and how many are `located` or have a `photo` or an `aerial`.
    counts: dict[str, int]
    # In a large jurisdiction they may be those of before the last import, or all zero.
    awaits_recount: bool
    has_parcels: bool
    held_sales: int
    is_stale: bool
    has_new_import: bool
    is_reviewed: bool
    is_exported: bool


def standings(jurisdictions: QuerySet[Jurisdiction], *, patient: bool = False) -> list[Standing]:
    found: list[Any] = list(_annotated(jurisdictions))
    runs = Run.objects.select_related("study", "price_model").in_bulk(
        [key for each in found for key in (each.current_run, each.latest_run)]
    )
    jobs = Job.objects.defer("summary").in_bulk([each.latest_job for each in found])
    unreviewed = runs_with_open_items([runs[each.latest_run] for each in found if each.latest_run])
    counted = {each: _counts(each, patient) for each in found}
    return [
        Standing(
            jurisdiction=each,
            current=runs.get(each.current_run),
            latest=runs.get(each.latest_run),
            job=each.latest_job and settled(jobs[each.latest_job]),
            counts=counted[each][0] or dict.fromkeys(("parcels", "located", *VIEWS), 0),
            awaits_recount=counted[each][1],
            has_parcels=counted[each][1] or counted[each][0]["parcels"] > 0,
            held_sales=each.held_sales,
            is_stale=_is_later(each.changed, each.data_read),
            has_new_import=not (each.latest_job or each.latest_run)
            or _is_later(each.imported, each.data_read),
            is_reviewed=bool(each.latest_run) and each.latest_run not in unreviewed,
            is_exported=each.is_exported,
        )
        for each in found
    ]


def _annotated(jurisdictions: QuerySet[Jurisdiction]) -> QuerySet[Any]:
    def own(model: Any, **conditions: Any) -> QuerySet[Any]:
        return model.objects.filter(jurisdiction=OuterRef("pk"), **conditions)

    def last(rows: QuerySet[Any], field: Any = "pk", order: Any = "-pk") -> Subquery:
        return Subquery(rows.order_by(order).values_list(field)[:1])

    regrades = Override.objects.filter(parcel__jurisdiction=OuterRef("pk")).exclude(condition="")
    regraded = Coalesce("withdrawn", "created")
    revaluations = own(Job, kind=Job.Kind.REVALUATION)
    return jurisdictions.annotate(
        current_run=Subquery(own(Run).values("pk")[:1]),
        latest_run=last(own(Run)),
        latest_job=last(revaluations),
        held_sales=Subquery(own(Sale).filter(HELD).values_list(Func(F("pk"), function="count"))),
        imported=last(own(Import), "created"),
        pictures_changed=last(own(AuditEntry, topic=Topic.PICTURES), "created"),
        **{f"last_{kind}": last(model.objects.all()) for kind, model in VIEWS.items()},
        changed=Greatest(
            *(last(own(AuditEntry, topic=topic), "created") for topic in _FEED_THE_MODELS),
            last(regrades, regraded, regraded.desc()),
        ),
        data_read=Coalesce(
            last(revaluations.filter(run=OuterRef("latest_run")), "started"),
            last(own(Run), "created"),
        ),
        is_exported=Exists(
            own(Job, kind=Job.Kind.EXPORT, state=Job.State.DONE, run=OuterRef("latest_run")).filter(
                started__gt=F("run__frozen")
            )
        ),
    )


def _counts(jurisdiction: Any, patient: bool) -> tuple[Any, bool]:
    def count() -> dict[str, int]:
        active = jurisdiction.parcels.filter(retirement="")
        return active.aggregate(parcels=Count("pk"), located=Count("longitude")) | {
            str(kind): active.filter(Exists(model.objects.filter(parcel=OuterRef("pk")))).count()
            for kind, model in VIEWS.items()
        }

    names = ("imported", "pictures_changed", *(f"last_{kind}" for kind in VIEWS))
    marks = [getattr(jurisdiction, name) for name in names]
    return latest(count, jurisdiction.pk, marks, lambda: patient or not is_large(jurisdiction))


def _is_later(changed: datetime | None, read: datetime | None) -> bool:
    return bool(changed and read and changed > read)
