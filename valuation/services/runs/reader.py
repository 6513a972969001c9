"""The one way to a run's figures, for pages, the API, tiles, exports and commands.

It decides which runs a user sees, which overrides a run shows, and what a freeze has fixed.
"""

from copy import copy
from dataclasses import dataclass
from datetime import datetime
from functools import cache, cached_property
from typing import Self, TypeVar

from django.db.models import Exists, OuterRef, Q, QuerySet

from parcels.models import Jurisdiction, Parcel, Role, TrainedModel
from parcels.models.parcel import ParcelQuerySet
from parcels.services.access import Principal, permitted_jurisdictions
from parcelsight.database.prepared import Prepared, argument, sql_of
from parcelsight.errors import NotEnoughDataError, NotFoundError
from valuation.models import Estimate, FrozenStudy, Job, Override, RollPolicy, Run
from valuation.models.override import OverrideQuerySet, period_in
from valuation.models.policy import Assessing
from valuation.models.run import RunQuerySet
from valuation.services.runs import figures
from valuation.services.runs.cache import in_memory
from valuation.services.runs.figures import Figures, ParcelsWithFigures
from valuation.services.runs.frozen_records import ParcelRecord, record_of

Model = TypeVar("Model", bound=TrainedModel)


class HiddenRunError(NotFoundError):
    """The run exists, but only analysts see it."""

    def __init__(self, run: Run, published: Run) -> None:
        why = "is no longer published" if hasattr(run, "publication") else "is a draft"
        super().__init__(f"{run} {why}, and only analysts see it. {published} is published.")
        self.published = published


@dataclass
class RunReader:
    """One run as one user sees it. Commands and jobs see all."""

    jurisdiction: Jurisdiction
    # None while nothing has been estimated.
    run: Run | None
    # Or their role, where that is known already.
    user: Principal | Role = Role.ADMIN

    @classmethod
    def open(
        cls,
        jurisdiction: Jurisdiction,
        number: int | None = None,
        user: Principal | Role = Role.ADMIN,
    ) -> Self:
        """By default the current run: the published one, or the latest while there is none."""
        if number is None:
            state = _current_state().first(jurisdiction.pk)
        elif not (state := jurisdiction.runs.filter(pk=number).values_list(*Run.STATE).first()):
            raise NotFoundError(f"{jurisdiction} has no run {number}.")
        reader = cls(jurisdiction, state and copy(_run_in_state(*state)), user)
        if run := reader.run:
            run.jurisdiction = jurisdiction
            if number and not (run.published or run.frozen) and (shown := reader._restricted_to):
                raise HiddenRunError(run, shown)
        return reader

    @classmethod
    def of(cls, run: Run) -> Self:
        return cls(run.jurisdiction, run)

    def at(self, number: int | None) -> Self:
        """Another run, or with None the current one, for the same user."""
        return self.open(self.jurisdiction, number, self.user)

    @property
    def required_run(self) -> Run:
        if self.run is None:
            raise NotEnoughDataError(f"{self.jurisdiction} has no estimates yet. Run revalue.")
        return self.run

    @cached_property
    def is_analyst(self) -> bool:
        if isinstance(self.user, Role):
            return self.user >= Role.ANALYST
        permitted = permitted_jurisdictions(self.user, Role.ANALYST)
        return permitted.filter(pk=self.jurisdiction.pk).exists()

    @cached_property
    def _restricted_to(self) -> Run | None:
        """The published run, if it hides drafts from this user."""
        return None if self.is_analyst else self.jurisdiction.runs.filter(published=True).first()

    def runs(self) -> RunQuerySet:
        """All that the user may open."""
        runs = Run.objects.filter(jurisdiction=self.jurisdiction)
        return runs if self.is_analyst else runs.public()

    def exports(self) -> QuerySet[Job]:
        """Those that the user may download. A draft's may hold overrides that were turned down."""
        jobs = self.jurisdiction.jobs.filter(kind=Job.Kind.EXPORT, run__in=self.runs())
        if not self._restricted_to:
            return jobs
        unapproved = Override.objects.within(self.jurisdiction).filter(
            Q(withdrawn=None) | Q(withdrawn__gt=OuterRef("started")),
            approved=None,
            created__lte=OuterRef("ended"),
        )
        return jobs.exclude(Exists(unapproved), summary__status="draft")

    def parcels(self, *, details: bool = True) -> ParcelsWithFigures:
        """Every parcel with the run's figures, and with `details` the `DETAIL_FIELDS` and place."""
        build = figures.with_details if details else figures.with_figures
        return build(self.jurisdiction, self.run).all()

    def listed_parcels(self) -> ParcelsWithFigures:
        """The active parcels and the run's. Only for a retired one is its estimate looked up."""
        own = Estimate.objects.filter(run=self.run.pk if self.run else 0, parcel=OuterRef("pk"))
        return self.parcels().filter(ParcelQuerySet.IS_ACTIVE | Exists(own))

    def figures_of(self, parcel: Parcel) -> Figures:
        fields = (*figures.ESTIMATE_ANSWER, *figures.DETAIL_FIELDS, "override", "in_run")
        return self.parcels().values(*fields).get(pk=parcel.pk)

    def estimate_of(self, parcel: Parcel) -> Estimate | None:
        """The models' own figures, before any override."""
        return self.run.estimates.filter(parcel=parcel.pk).first() if self.run else None

    def record_of(self, parcel: int) -> ParcelRecord:
        return record_of(self.run, parcel)

    def assessing(self) -> Assessing:
        """The levels and rounding of assessed values: those of the freeze, or else today's."""
        kept = FrozenStudy.objects.filter(run=self.run).values_list("assessment", flat=True).first()
        return kept or RollPolicy.of(self.jurisdiction).assessing

    def overrides(self) -> OverrideQuerySet:
        """Those that the run shows."""
        return Override.objects.within(self.jurisdiction).in_force(self.run).order_by()

    def override_history(self, parcel: Parcel) -> list[Override]:
        """The parcel's overrides, the latest first, as far as they have reached the run."""
        (start, end), frozen = period_in(self.run), self.run and self.run.frozen

        def has_come(moment: datetime | None) -> bool:
            return moment is not None and not (frozen and moment > frozen)

        every = parcel.overrides.with_credits()
        shown = [each for each in every if has_come(getattr(each, start))]
        for each in shown:
            each.withdrawn = each.withdrawn if has_come(getattr(each, end)) else None
        return shown


def visible_models(user: Principal, records: QuerySet[Model]) -> QuerySet[Model]:
    """Of the models in a user's jurisdictions, those that `RunReader.runs` does not hide."""
    return records.filter(
        Q(jurisdiction__in=permitted_jurisdictions(user, Role.ANALYST))
        | Q(pk__in=records.model._default_manager.filter(run__in=Run.objects.public()))
        | ~Exists(Run.objects.filter(jurisdiction=OuterRef("jurisdiction"), published=True))
    )


def current_state_sql(jurisdiction: object) -> str:
    return sql_of(Run.objects.filter(jurisdiction=jurisdiction).values(*Run.STATE)[:1])  # type: ignore[misc]


@cache
def _current_state() -> Prepared:
    return Prepared(current_state_sql(argument(1)))


@in_memory()
def _run_in_state(number: int, created: datetime, published: bool, frozen: datetime | None) -> Run:
    run = Run.objects.select_related("price_model").get(pk=number)
    # It may have changed since its state was read.
    run.published, run.frozen = published, frozen
    return run
