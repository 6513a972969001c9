from typing import Self

from django.conf import settings
from django.db import models

from parcels.models import Parcel
from valuation.models.run import Run


class ReviewQuerySet(models.QuerySet["Review"]):
    def open_checks(self) -> Self:
        return self.filter(outcome=Review.Outcome.FIELD_CHECK)


class Review(models.Model):
    """An analyst's latest word on a parcel in the queue, with the figures that they saw."""

    class Outcome(models.TextChoices):
        CLEARED = "cleared"
        FIELD_CHECK = "field_check"

    parcel = models.OneToOneField(Parcel, models.PROTECT, related_name="review")
    outcome = models.TextField(choices=Outcome)
    note = models.TextField(blank=True)
    run = models.ForeignKey(Run, models.PROTECT, related_name="reviews")
    price = models.BigIntegerField(null=True)
    doubted_photo = models.BooleanField(help_text="The photo already contradicted the record.")
    regraded = models.BooleanField(
        db_default=False, help_text="A field check set the condition, so the price has yet to move."
    )
    assignee = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, "+", null=True, help_text="Who is to visit."
    )
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    created = models.DateTimeField(auto_now_add=True)

    objects = ReviewQuerySet.as_manager()

    def __str__(self) -> str:
        return f"Review {self.pk}"
