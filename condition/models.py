from django.db import models

from parcels.models import TrainedModel


class ConditionModelRecord(TrainedModel):
    class Standing(models.TextChoices):
        CALIBRATED = "calibrated", "outranks the roll's grade"
        UNCALIBRATED = "uncalibrated", "used where the roll has no grade"
        UNUSED = "unused", "not used, as it did not beat guessing"

    standing = models.CharField(choices=Standing)

    class Meta(TrainedModel.Meta):
        verbose_name = "condition model"
