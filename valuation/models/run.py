"""Runs and what they hold. Database triggers refuse any change once a run is sealed."""

from typing import Self

from django.db import models
from django.db.models import Case, Exists, F, OuterRef, Q, When
from django.db.models.functions import Coalesce

from condition.models import ConditionModelRecord
from parcels.models import Condition, Jurisdiction, Parcel
from parcels.models.description import condition_or_blank
from valuation.core.fields import RISKS
from valuation.models.trained import DiscountModelRecord, MethodModelRecord, PriceModelRecord

ROLL_VALUE_OR_ZERO = Coalesce("roll_value", 0.0)
# The order of the review queue: prices far off the roll, and then the rest, each by the money.
QUEUE_RANK = F("value_at_risk") + Case(When(far_off=True, then=10**15), default=0)


class ConditionSource(models.TextChoices):
    PHOTO = "photo"
    AERIAL = "aerial"
    ROLL = "roll"
    OVERRIDE = "override"


class PriceMethod(models.TextChoices):
    MARKET = "market"
    COST = "cost"
    TREND = "trend"


class Basis(models.TextChoices):
    COST = "cost"
    MARKET = "market"


class RunQuerySet(models.QuerySet["Run"]):
    def public(self) -> Self:
        """Those that viewers and tokens see: all until one is published, then it and the frozen."""
        published = Run.objects.filter(jurisdiction=OuterRef("jurisdiction"), published=True)
        return self.filter(Q(published=True) | Q(frozen__isnull=False) | ~Exists(published))

    def under_way(self) -> Self:
        """The latest first, without those that the office has turned down for an earlier one."""
        own = Run.objects.filter(jurisdiction=OuterRef("jurisdiction"))
        overtaken = own.filter(
            Q(publication__isnull=False, pk__gte=OuterRef("pk"))
            | Q(published=True, frozen__gt=OuterRef("created"))
        )
        return self.filter(Q(published=True) | ~Exists(overtaken)).order_by("-pk")


class Run(models.Model):
    """One estimate for each parcel at one valuation date."""

    jurisdiction = models.ForeignKey(Jurisdiction, models.PROTECT, related_name="runs")
    valuation_date = models.DateField()
    condition_model = models.ForeignKey(ConditionModelRecord, models.PROTECT, null=True, blank=True)
    price_model = models.ForeignKey(PriceModelRecord, models.PROTECT, null=True, blank=True)
    discount_model = models.ForeignKey(DiscountModelRecord, models.PROTECT, null=True, blank=True)
    method_model = models.ForeignKey(MethodModelRecord, models.PROTECT, null=True, blank=True)
    parcel_count = models.IntegerField()
    detail_zoom = models.SmallIntegerField(help_text="Below this zoom the map shows cells.")
    map_facts = models.JSONField(help_text="The map's bounds and the legend's classes.")
    created = models.DateTimeField(auto_now_add=True)
    sealed = models.BooleanField(default=False, editable=False)
    published = models.BooleanField(default=False)
    frozen = models.DateTimeField(null=True, blank=True)
    frozen_while_published = models.BooleanField(default=False)
    revision = models.UUIDField(null=True, help_text="The jurisdiction's, when it was made.")
    inputs_revision = models.UUIDField(null=True, help_text="The one that its models have read.")
    fingerprint = models.TextField(
        blank=True, db_default="", help_text="A hash of what all its estimates depend on."
    )

    objects = RunQuerySet.as_manager()
    # Nothing else of a run changes. `created` tells apart runs of one number, as after a restore.
    STATE = ("pk", "created", "published", "frozen")

    class Meta:
        # The first is the current run.
        ordering = ["-published", "-id"]
        constraints = [
            models.UniqueConstraint(
                name="one_published_run", fields=["jurisdiction"], condition=Q(published=True)
            )
        ]

    def __str__(self) -> str:
        return f"Run {self.pk}"

    @property
    def state(self) -> tuple[object, ...]:
        return tuple(getattr(self, name) for name in self.STATE)

    @property
    def needs_approval(self) -> bool:
        """Whether it shows only the overrides that an admin has approved."""
        return self.frozen_while_published if self.frozen else self.published

    @property
    def stored_study(self) -> "Study | FrozenStudy":
        """The ratio study of its freeze, or else of when it was made."""
        return (self.frozen and getattr(self, "frozen_study", None)) or self.study

    @property
    def price_target(self) -> str | None:
        return self.price_model.settings["target"] if self.price_model else None

    @property
    def status(self) -> str:
        marks = [mark for mark in ("published", "frozen") if getattr(self, mark)]
        return " and ".join(marks) or "draft"


def _figure_or_reason(name: str, empty: Q) -> models.CheckConstraint:
    return models.CheckConstraint(
        name=f"empty_{name}_has_a_reason", condition=~empty | ~Q(**{f"{name}_reason": ""})
    )


class Estimate(models.Model):
    pk = models.CompositePrimaryKey("run", "parcel")
    # A trigger checks these keys for a whole statement. Row by row, it takes longer than the write.
    run = models.ForeignKey(
        Run, models.PROTECT, related_name="estimates", db_index=False, db_constraint=False
    )
    parcel = models.ForeignKey(
        Parcel, models.PROTECT, related_name="estimates", db_index=False, db_constraint=False
    )
    condition = models.TextField(choices=Condition, blank=True)
    condition_score = models.FloatField(null=True)
    condition_source = models.TextField(choices=ConditionSource, blank=True)
    price = models.BigIntegerField(null=True)
    price_low = models.BigIntegerField(null=True)
    price_high = models.BigIntegerField(null=True)
    discount = models.FloatField(null=True)
    discount_basis = models.TextField(choices=Basis, blank=True)
    condition_cost = models.BigIntegerField(null=True)
    recorded_condition = models.TextField(choices=Condition, blank=True)
    predicted_condition = models.TextField(choices=Condition, blank=True)
    predicted_probability = models.FloatField(null=True)
    condition_reason = models.TextField(blank=True)
    price_reason = models.TextField(blank=True)
    discount_reason = models.TextField(blank=True)
    condition_cost_reason = models.TextField(blank=True)
    inputs = models.BinaryField(null=True, help_text="What the price model was given.")
    condition_before_override = models.TextField(choices=Condition, blank=True, db_default="")
    property_class = models.TextField("class", blank=True, db_default="")
    neighborhood = models.TextField(blank=True, db_default="")
    year_built = models.SmallIntegerField(null=True)
    living_area = models.FloatField(null=True)
    lot_area = models.FloatField(null=True)
    wear = models.FloatField(null=True, help_text="Below 1 for A, below 2 for B, else C.")
    roll_value = models.FloatField(null=True, help_text="The roll's total when the run was made.")
    adjusted_sale_price = models.BigIntegerField(
        null=True, help_text="Its last sale in the ratio study, at the valuation date."
    )
    value_at_risk = models.BigIntegerField(null=True, help_text="The largest of the next three.")
    change_at_risk = models.BigIntegerField(null=True)
    interval_at_risk = models.BigIntegerField(null=True)
    photo_at_risk = models.BigIntegerField(null=True)
    far_off = models.BooleanField(null=True, help_text="True if it is far off the roll's value.")
    price_method = models.TextField(choices=PriceMethod, blank=True, db_default="market")
    land_price = models.BigIntegerField(null=True, help_text="The rest is the building's.")
    method_reason = models.TextField(blank=True, db_default="")
    steps = models.JSONField(null=True, help_text="What was added to the method's first figure.")
    roll_land_value = models.FloatField(null=True)
    roll_building_value = models.FloatField(null=True)
    blanks = models.TextField(blank=True, db_default="", help_text="The model's inputs it lacks.")
    row_hash = models.BigIntegerField(null=True, help_text="Of the records it was made from.")

    class Meta:
        indexes = [
            *(
                models.Index(
                    name=f"estimate_by_{name}",
                    fields=["run", f"-{name}", "parcel"],
                    condition=Q(**{f"{name}__isnull": False}),
                )
                for name in RISKS[1:]
            ),
            models.Index(
                "run",
                QUEUE_RANK.desc(),
                "parcel",
                name="estimate_by_rank",
                condition=Q(value_at_risk__isnull=False),
            ),
            models.Index(
                "run",
                ROLL_VALUE_OR_ZERO.desc(),
                "parcel",
                name="estimate_unpriced",
                condition=Q(price__isnull=True),
            ),
        ]
        constraints = [
            condition_or_blank("condition", "estimate_is_a_condition"),
            models.CheckConstraint(
                name="price_lies_in_its_interval",
                condition=Q(
                    price_low__gte=0, price__gte=F("price_low"), price_high__gte=F("price")
                ),
            ),
            models.CheckConstraint(
                name="shares_lie_between_0_and_1",
                condition=Q(discount__range=(0, 1), condition_score__range=(0, 1)),
            ),
            models.CheckConstraint(
                name="land_is_part_of_the_price",
                condition=Q(land_price__gte=0, land_price__lte=F("price")),
            ),
            models.CheckConstraint(name="repair_loses_nothing", condition=Q(condition_cost__gte=0)),
            _figure_or_reason("condition", Q(condition="")),
            *(
                _figure_or_reason(name, Q(**{name: None}))
                for name in ("price", "discount", "condition_cost")
            ),
        ]

    def __str__(self) -> str:
        return f"{self.parcel} in {self.run}"


class Study(models.Model):
    """The ratio study as it stood when the run was made. It is too large to load with each run."""

    run = models.OneToOneField(Run, models.PROTECT, primary_key=True, related_name="study")
    summary = models.JSONField(null=True)
    reason = models.TextField(blank=True, help_text="Why there is no summary.")

    def __str__(self) -> str:
        return f"Study of run {self.pk}"


class RollTotals(models.Model):
    """The run's counts and sums by class and method, before any override."""

    run = models.OneToOneField(Run, models.PROTECT, primary_key=True, related_name="totals")
    rows = models.JSONField(help_text="Each is a `Total`.")

    def __str__(self) -> str:
        return f"Totals of run {self.pk}"


class FrozenStudy(models.Model):
    """The ratio study with the sales and overrides of the freeze."""

    run = models.OneToOneField(Run, models.PROTECT, primary_key=True, related_name="frozen_study")
    summary = models.JSONField(null=True)
    reason = models.TextField(blank=True, help_text="Why there is no summary.")
    assessment = models.JSONField(null=True, help_text="The office's levels and rounding then.")

    def __str__(self) -> str:
        return f"Frozen study of run {self.pk}"


class MapCell(models.Model):
    """A square of the map at one zoom, with its parcels' mean shares and median other figures."""

    pk = models.CompositePrimaryKey("run", "zoom", "x", "y")
    run = models.ForeignKey(
        Run, models.PROTECT, related_name="cells", db_index=False, db_constraint=False
    )
    zoom = models.SmallIntegerField()
    x = models.IntegerField()
    y = models.IntegerField()
    parcels = models.IntegerField()
    price = models.FloatField(null=True)
    discount = models.FloatField(null=True)
    condition_score = models.FloatField(null=True)
    land_price = models.FloatField(null=True)
    price_per_area = models.FloatField(null=True)
    change = models.FloatField(null=True)
    sale_ratio = models.FloatField(null=True)
    uncertainty = models.FloatField(null=True)

    def __str__(self) -> str:
        return f"{self.zoom}/{self.x}/{self.y}"
