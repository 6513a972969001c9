from typing import Self

from django.db import models

from parcels.models import Parcel
from valuation.models.run import Run


class ComparableChoiceQuerySet(models.QuerySet["ComparableChoice"]):
    def current(self) -> Self:
        return self.filter(withdrawn=None)

    def in_force(self, run: Run) -> Self:
        """Those of its freeze for a frozen run, and today's for any other."""
        if run.frozen is None:
            return self.current()
        return self.filter(created__lte=run.frozen).exclude(withdrawn__lte=run.frozen)


class ComparableChoice(models.Model):
    """An analyst's decision that another parcel's sale is, or is not, comparable to a parcel."""

    subject = models.ForeignKey(Parcel, models.PROTECT, related_name="comparable_choices")
    sold = models.ForeignKey(Parcel, models.PROTECT, related_name="+")
    is_added = models.BooleanField(help_text="Otherwise it is dropped.")
    created = models.DateTimeField(auto_now_add=True)
    withdrawn = models.DateTimeField(null=True, blank=True)

    objects = ComparableChoiceQuerySet.as_manager()

    class Meta:
        ordering = ["id"]
        constraints = [
            models.UniqueConstraint(
                name="one_choice_per_comparable",
                fields=["subject", "sold"],
                condition=models.Q(withdrawn=None),
            )
        ]

    def __str__(self) -> str:
        return f"{'Added' if self.is_added else 'Dropped'} the sale of {self.sold} as a comparable."
