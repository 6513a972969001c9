import datetime

from django.conf import settings
from django.db import models
from django.db.models.functions import Coalesce

from parcels.models.description import Description
from parcels.models.jurisdiction import Jurisdiction
from parcels.models.parcel import Parcel

# The rules that only suspect a sale, which then waits for an analyst.
DOUBTS = ["outlier", "likely_multi_parcel", "conflict"]
HELD = models.Q(decision__isnull=True) & (models.Q(rule__in=DOUBTS) | ~models.Q(reopened=""))
DECIDED = models.Q(decision__isnull=False)
# Sorts undated sales as the oldest.
SALE_DAY = Coalesce("date", models.Value(datetime.date.min))


class Sale(models.Model):
    """One deed. It takes the key of its first listing, and so keeps it from import to import."""

    id = models.BigIntegerField(primary_key=True, editable=False)
    jurisdiction = models.ForeignKey(Jurisdiction, models.PROTECT, related_name="sales")
    parcels: "models.ManyToManyField[Parcel, SaleListing]" = models.ManyToManyField(
        Parcel, through="SaleListing", related_name="sales"
    )
    price = models.FloatField()
    date = models.DateField(null=True, blank=True)
    deed = models.TextField(blank=True)
    rule = models.TextField(blank=True, help_text="The rule that set the sale aside, if any.")
    reason = models.TextField("reason set aside", blank=True)
    decision = models.BooleanField(
        "analyst's decision",
        null=True,
        blank=True,
        choices=[(None, "Follow the rules"), (True, "Valid"), (False, "Not valid")],
    )
    decision_reason = models.TextField(blank=True, db_default="")
    decided_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, blank=True, db_index=False
    )
    reopened = models.TextField(
        blank=True, db_default="", help_text="Why an earlier decision no longer holds."
    )
    valid = models.GeneratedField(
        expression=Coalesce("decision", models.Q(rule="", reopened="")),
        output_field=models.BooleanField(),
        db_persist=True,
    )

    class Meta:
        indexes = [
            models.Index("jurisdiction", SALE_DAY, "id", name="sale_by_day"),
            models.Index(fields=["jurisdiction"], condition=HELD, name="sale_held"),
            models.Index(fields=["jurisdiction"], condition=DECIDED, name="sale_decided"),
            models.Index(fields=["deed"], condition=~models.Q(deed=""), name="sale_by_deed"),
        ]
        constraints = [
            models.CheckConstraint(
                name="sale_price_is_not_negative", condition=models.Q(price__gte=0)
            ),
            models.CheckConstraint(
                name="decision_has_a_reason",
                condition=models.Q(decision__isnull=True) | ~models.Q(decision_reason=""),
                violation_error_message="Give a reason for the decision.",
            ),
        ]

    def __str__(self) -> str:
        return f"{self.price:,.0f} on {self.date or 'an unknown date'}"

    @property
    def is_held(self) -> bool:
        return self.decision is None and (self.rule in DOUBTS or bool(self.reopened))

    @property
    def has_one_parcel(self) -> bool:
        return len(set(self.parcels.all())) == 1

    @property
    def verdict(self) -> str:
        if self.decision is None:
            return f"{self.reopened} {self.reason}".strip()
        return self.decision_reason


class SaleListing(Description):
    """A sale as a file lists it for one parcel, with the attributes as sold where it gives them."""

    sale = models.ForeignKey(Sale, models.PROTECT, related_name="listings")
    parcel = models.ForeignKey(Parcel, models.PROTECT, related_name="listings", db_index=False)
    price = models.FloatField()
    date = models.DateField(null=True, blank=True)
    unread_date = models.TextField(blank=True, db_default="")
    deed = models.TextField(blank=True, db_default="")
    office_code = models.TextField(blank=True, db_default="")
    office_valid = models.BooleanField(null=True, blank=True)
    parcel_count = models.PositiveSmallIntegerField(
        null=True, blank=True, help_text="How many parcels the file says that the deed covers."
    )
    vacant_at_sale = models.BooleanField(null=True, blank=True)
    source_column = models.TextField(help_text="The column that first gave its price.")
    from_roll = models.BooleanField(db_default=False, help_text="A roll first gave it.")
    withdrawn = models.BooleanField(db_default=False, help_text="A corrected file has blanked it.")

    class Meta(Description.Meta):
        constraints = [
            *Description.Meta.constraints,
            models.UniqueConstraint(
                name="sale_is_listed_once", fields=["parcel", "date", "price"], nulls_distinct=False
            ),
        ]

    def __str__(self) -> str:
        return f"Listing of {self.date or 'an unknown date'}"
