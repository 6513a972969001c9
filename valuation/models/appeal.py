from typing import Self

from django.conf import settings
from django.db import models
from django.db.models import F, Q

from parcels.models import Parcel
from valuation.models.run import Run


class AppealQuerySet(models.QuerySet["Appeal"]):
    def corrected(self) -> Self:
        """Those that make up the run's supplement."""
        return self.filter(decision=Appeal.Decision.CORRECTED)


class Appeal(models.Model):
    """An owner's case against a frozen value. A correction stands beside the run, not in it."""

    class Decision(models.TextChoices):
        CORRECTED = "corrected"
        DENIED = "denied"
        WITHDRAWN = "withdrawn"

    run = models.ForeignKey(Run, models.PROTECT, related_name="appeals", db_index=False)
    parcel = models.ForeignKey(Parcel, models.PROTECT, related_name="appeals")
    appellant = models.TextField()
    filed = models.DateField()
    claimed_price = models.BigIntegerField(null=True, blank=True)
    grounds = models.TextField()
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    # These are empty while the case is open.
    decision = models.TextField(choices=Decision, blank=True)
    price = models.BigIntegerField(null=True, blank=True)
    land_price = models.BigIntegerField(null=True, blank=True)
    reason = models.TextField(blank=True)
    decided = models.DateTimeField(null=True, blank=True)
    decided_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, "+", null=True, blank=True
    )

    objects = AppealQuerySet.as_manager()

    class Meta:
        constraints = [
            models.UniqueConstraint(name="one_appeal_of_a_value", fields=["run", "parcel"]),
            models.CheckConstraint(
                name="only_a_correction_has_a_price",
                condition=Q(decision="corrected", price__isnull=False, price__gte=0)
                | Q(price=None, land_price=None) & ~Q(decision="corrected"),
            ),
            models.CheckConstraint(
                name="corrected_land_is_part_of_the_price",
                condition=Q(land_price__gte=0, land_price__lte=F("price")),
            ),
        ]

    def __str__(self) -> str:
        return f"Appeal {self.pk}"
