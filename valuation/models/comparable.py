from typing import Self

from django.db import models
from django.db.models import Q, Subquery

from parcels.models import Parcel
from valuation.models.publication import Publication
from valuation.models.run import Run


class ComparableChoiceQuerySet(models.QuerySet["ComparableChoice"]):
    def current(self) -> Self:
        return self.filter(withdrawn=None)

    def in_force(self, run: Run) -> Self:
        """Those of its freeze or else of its publication, and today's for a draft."""
        if not (run.frozen or run.published):
            return self.current()
        moment = run.frozen or Subquery(Publication.objects.filter(run=run.pk).values("since"))
        return self.filter(Q(withdrawn=None) | Q(withdrawn__gt=moment), created__lte=moment)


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
                condition=Q(withdrawn=None),
            )
        ]

    def __str__(self) -> str:
        return f"{'Added' if self.is_added else 'Dropped'} the sale of {self.sold} as a comparable."
