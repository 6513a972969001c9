from django.conf import settings
from django.db import models

from parcels.models import Condition, Parcel
from parcels.models.description import condition_or_blank


class Override(models.Model):
    """An analyst's condition or price. It stands beside every run until it is withdrawn."""

    parcel = models.ForeignKey(Parcel, models.PROTECT, related_name="overrides")
    condition = models.TextField(choices=Condition, blank=True)
    price = models.BigIntegerField(null=True, blank=True)
    reason = models.TextField()
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    created = models.DateTimeField(auto_now_add=True)
    withdrawn = models.DateTimeField(null=True, blank=True)

    class Meta:
        ordering = ["-id"]
        constraints = [
            condition_or_blank("condition", "override_is_a_condition"),
            models.UniqueConstraint(
                name="one_standing_override", fields=["parcel"], condition=models.Q(withdrawn=None)
            ),
            models.CheckConstraint(
                name="override_changes_something",
                condition=~models.Q(condition="") | models.Q(price__isnull=False),
                violation_error_message="Give a condition, a price or both.",
            ),
            models.CheckConstraint(
                name="override_price_is_not_negative",
                condition=models.Q(price__gte=0),
                violation_error_message="A price is not negative.",
            ),
            models.CheckConstraint(name="override_has_a_reason", condition=~models.Q(reason="")),
        ]

    def __str__(self) -> str:
        return f"Override {self.pk}"
