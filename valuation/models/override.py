from typing import NamedTuple, Self

from django.conf import settings
from django.db import models
from django.db.models import Exists, OuterRef, Q

from parcels.models import Condition, Jurisdiction, Parcel
from parcels.models.description import condition_or_blank
from valuation.models.run import Run

FIGURES = ("condition", "price")
_IS_CURRENT = Q(withdrawn=None)
_IS_PUBLISHED = Q(approved__isnull=False, withdrawal_approved=None)


def period_in(run: Run | None) -> tuple[str, str]:
    """The fields that say when an override starts and ends to show in this run."""
    approved = run and run.needs_approval
    return ("approved", "withdrawal_approved") if approved else ("created", "withdrawn")


def is_in_force(run: Run | None, path: str = "") -> Q:
    """Whether the run shows an override: now, or at its freeze. `path` leads to the overrides."""
    start, end = (path + name for name in period_in(run))
    is_open = Q((f"{end}__isnull", True))
    if moment := run and run.frozen:
        return Q((f"{start}__lte", moment)) & (is_open | Q((f"{end}__gt", moment)))
    return Q((f"{start}__isnull", False)) & is_open


class OverrideQuerySet(models.QuerySet["Override"]):
    def within(self, jurisdiction: Jurisdiction) -> Self:
        return self.filter(parcel__jurisdiction=jurisdiction.pk)

    def with_credits(self) -> Self:
        """Loads what `credits` reads."""
        return self.select_related("author", "condition_origin__author", "price_origin__author")

    def in_force(self, run: Run | None) -> Self:
        return self.filter(is_in_force(run))

    def current(self) -> Self:
        """Those that drafts show, and that the next run is made with."""
        return self.filter(_IS_CURRENT)

    def published(self) -> Self:
        """Those that a published run shows until it is frozen."""
        return self.filter(_IS_PUBLISHED)

    def pending(self) -> Self:
        """One for each parcel that awaits an admin: its new override, or else its withdrawn one."""
        is_replaced = Exists(Override.objects.current().filter(parcel=OuterRef("parcel")))
        return self.filter(_IS_CURRENT & ~_IS_PUBLISHED | _IS_PUBLISHED & ~is_replaced)


class OverrideImport(models.Model):
    """A file of overrides, which is taken back as a whole."""

    jurisdiction = models.ForeignKey(Jurisdiction, models.PROTECT, related_name="override_imports")
    source = models.TextField()
    actor = models.TextField(blank=True)
    created = models.DateTimeField(help_text="Also when the overrides that it replaced ended.")
    undone = models.DateTimeField(null=True)

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.source


class Credit(NamedTuple):
    """Figures that were set together, and the override that has their author, reason and date."""

    condition: str
    price: int | None
    origin: "Override"


class Override(models.Model):
    """An analyst's condition or price, which takes the place of the model's until it is withdrawn.

    Drafts follow it at once. A published run follows it, and its withdrawal, once approved.
    """

    parcel = models.ForeignKey(Parcel, models.PROTECT, related_name="overrides")
    condition = models.TextField(choices=Condition, blank=True)
    price = models.BigIntegerField(null=True, blank=True)
    reason = models.TextField()
    # Empty for the command line.
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, "+", null=True, blank=True)
    batch = models.ForeignKey(OverrideImport, models.PROTECT, "overrides", null=True, blank=True)
    # For a figure that is carried over, the override that set it.
    condition_origin = models.ForeignKey("self", models.PROTECT, "+", null=True, blank=True)
    price_origin = models.ForeignKey("self", models.PROTECT, "+", null=True, blank=True)
    created = models.DateTimeField(auto_now_add=True)
    withdrawn = models.DateTimeField(null=True, blank=True)
    approved = models.DateTimeField(null=True, blank=True)
    withdrawal_approved = models.DateTimeField(null=True, blank=True)

    objects = OverrideQuerySet.as_manager()

    class Meta:
        ordering = ["-id"]
        constraints = [
            condition_or_blank("condition", "override_is_a_condition"),
            models.UniqueConstraint(
                name="one_standing_override", fields=["parcel"], condition=_IS_CURRENT
            ),
            models.UniqueConstraint(
                name="one_published_override", fields=["parcel"], condition=_IS_PUBLISHED
            ),
            models.CheckConstraint(
                name="override_changes_something",
                condition=~Q(condition="") | Q(price__isnull=False),
                violation_error_message="Give a condition, a price or both.",
            ),
            models.CheckConstraint(
                name="override_price_is_not_negative",
                condition=Q(price__gte=0),
                violation_error_message="A price is not negative.",
            ),
            models.CheckConstraint(name="override_has_a_reason", condition=~Q(reason="")),
        ]

    def __str__(self) -> str:
        return f"Override {self.pk}"

    def has(self, figure: str) -> bool:
        return getattr(self, figure) not in ("", None)

    def origin_of(self, figure: str) -> "Override":
        return getattr(self, f"{figure}_origin") or self

    @property
    def credits(self) -> list[Credit]:
        graded, priced = map(self.origin_of, FIGURES)
        if graded == priced:
            return [Credit(self.condition, self.price, graded)]
        apart = [Credit(self.condition, None, graded), Credit("", self.price, priced)]
        return [each for each, figure in zip(apart, FIGURES, strict=True) if self.has(figure)]
