from django.db import models

from parcels.models.jurisdiction import Jurisdiction


class TrainedModel(models.Model):
    """What the condition, price and discount models all record."""

    jurisdiction = models.ForeignKey(Jurisdiction, models.PROTECT, related_name="+")
    method = models.CharField(max_length=100)
    settings = models.JSONField()
    seed = models.BigIntegerField()
    input_digest = models.CharField(max_length=64)
    scores = models.JSONField(help_text="Measured on data that the model never saw.")
    report = models.FileField(max_length=200)
    file = models.FileField(max_length=200)
    format_version = models.SmallIntegerField(default=1)
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        abstract = True
        ordering = ["-id"]

    def __str__(self) -> str:
        return f"{self._meta.verbose_name} {self.pk}".capitalize()
