from typing import Self

from django.contrib.gis.db import models
from django.contrib.postgres.indexes import GinIndex, OpClass
from django.db.models.expressions import Combinable
from django.db.models.functions import Upper

from parcels.core.addresses import IGNORED_MARKS
from parcels.models.description import Description
from parcels.models.jurisdiction import Jurisdiction

# The address as it is searched, and so as its index holds it.
PLAIN_ADDRESS = Upper(
    models.Func(
        models.Func("address", template="normalize(%(expressions)s, NFKD)"),
        *map(models.Value, (IGNORED_MARKS, "", "g")),
        function="regexp_replace",
        output_field=models.TextField(),
    )
)


class ParcelQuerySet(models.QuerySet["Parcel"]):
    IS_ACTIVE = models.Q(retirement="")

    def active(self) -> Self:
        return self.filter(self.IS_ACTIVE)

    def retired(self) -> Self:
        return self.exclude(self.IS_ACTIVE)

    def standing(self) -> Self:
        """Leaves out those of undone imports, which stay only for the records that name them."""
        return self.exclude(retirement=Parcel.Retirement.UNDONE)

    def on_roll(self) -> Self:
        """The active parcels that a roll has described, and not only a list of sales."""
        rolls = Assessment.objects.filter(parcel=models.OuterRef("pk"), from_sale=False)
        return self.active().filter(models.Exists(rolls))


class AssessmentQuerySet(models.QuerySet["Assessment"]):
    def latest_first(self) -> Self:
        return self.order_by(models.F("roll_year").desc(nulls_last=True))

    def latest_of(self, parcel: Combinable) -> Self:
        """The latest assessment of the parcel that an outer query names."""
        return self.filter(parcel=parcel).latest_first()[:1]


class Outline(models.Model):
    """A shape on the office's map, kept for the accounts that name it by `map_id`."""

    jurisdiction = models.ForeignKey(Jurisdiction, models.PROTECT, db_index=False)
    map_key = models.TextField()
    geometry = models.GeometryField(spatial_index=False)
    longitude = models.FloatField()
    latitude = models.FloatField()

    class Meta:
        constraints = [
            models.UniqueConstraint(name="one_outline_per_key", fields=["jurisdiction", "map_key"])
        ]

    def __str__(self) -> str:
        return self.map_key


class Parcel(models.Model):
    """A taxable account. Once anything refers to it, it is retired and never deleted."""

    class Retirement(models.TextChoices):
        DROPPED = "dropped", "absent from a later roll"
        SUCCEEDED = "succeeded", "named as the parent of others"
        RENUMBERED = "renumbered", "listed under a new id"
        UNDONE = "undone", "from an import that was taken back"

    jurisdiction = models.ForeignKey(
        Jurisdiction, models.PROTECT, related_name="parcels", db_index=False
    )
    account = models.TextField("id", db_collation="C")
    address = models.TextField(blank=True, db_default="")
    geometry = models.GeometryField(null=True, blank=True)
    longitude = models.FloatField(null=True, blank=True)
    latitude = models.FloatField(null=True, blank=True)
    # The keys to try on the office's map, in order, and the one that gave the geometry.
    map_keys = models.TextField(blank=True, db_default="")
    joined_key = models.TextField(blank=True, db_default="")
    retirement = models.TextField(choices=Retirement, blank=True, db_default="")
    retired_in = models.SmallIntegerField(null=True, blank=True)
    successors = models.ManyToManyField(
        "self", symmetrical=False, related_name="predecessors", blank=True
    )

    objects = ParcelQuerySet.as_manager()

    class Meta:
        indexes = [
            models.Index(Upper("account"), name="parcel_by_start_of_id"),
            GinIndex(OpClass(PLAIN_ADDRESS, "gin_trgm_ops"), name="parcel_by_plain_address"),
        ]
        constraints = [
            models.UniqueConstraint(name="one_parcel_per_id", fields=["jurisdiction", "account"]),
            models.CheckConstraint(name="parcel_has_an_id", condition=~models.Q(account="")),
            models.CheckConstraint(
                name="parcel_is_on_earth",
                condition=models.Q(longitude__range=(-180, 180), latitude__range=(-90, 90)),
            ),
        ]

    def __str__(self) -> str:
        return self.account


class Assessment(Description):
    """A parcel in one roll year. One with no year counts as older than any with."""

    parcel = models.ForeignKey(Parcel, models.PROTECT, related_name="assessments", db_index=False)
    roll_year = models.SmallIntegerField(null=True, blank=True)
    buildings = models.JSONField(null=True, blank=True, help_text="Each one, if there are several.")
    # Set while only a list of sales has described the parcel: a later sale or a roll replaces it.
    from_sale = models.BooleanField(db_default=False)
    sold = models.DateField(null=True, blank=True)
    demolished = models.BooleanField(
        db_default=False, help_text="The previous roll year had a building, and this one has none."
    )
    revision = models.IntegerField(
        db_default=0, editable=False, help_text="A trigger counts its changes."
    )

    objects = AssessmentQuerySet.as_manager()

    class Meta(Description.Meta):
        constraints = [
            *Description.Meta.constraints,
            models.UniqueConstraint(
                name="one_assessment_per_year", fields=["parcel", "roll_year"], nulls_distinct=False
            ),
        ]

    def __str__(self) -> str:
        return f"Roll {self.roll_year or 'without a year'}"
