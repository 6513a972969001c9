from django.conf import settings
from django.db import models

from imagery.models import Photo, Picture
from parcels.models import TrainedModel


class ConditionModelRecord(TrainedModel):
    class Status(models.TextChoices):
        CALIBRATED = "calibrated", "overrules the roll's grade where it is more likely right"
        UNCALIBRATED = "uncalibrated", "used where the roll has no grade"
        UNUSED = "unused", "not used, as it did not beat guessing"

    status = models.CharField(choices=Status)

    class Meta(TrainedModel.Meta):
        verbose_name = "condition model"

    @property
    def grades_photos(self) -> bool:
        return self.status != self.Status.UNUSED and "labels" in self.settings

    @property
    def is_calibrated(self) -> bool:
        return self.status == self.Status.CALIBRATED


class Reading(models.Model):
    """What one model read in one photo. The best supported grade is the photo's."""

    pk = models.CompositePrimaryKey("model", "photo")
    model = models.ForeignKey(
        ConditionModelRecord, models.CASCADE, related_name="readings", db_index=False
    )
    photo = models.ForeignKey(Photo, models.CASCADE, related_name="readings", db_index=False)
    support_a = models.FloatField()
    support_b = models.FloatField()
    support_c = models.FloatField()
    score = models.FloatField()
    refusal = models.TextField(blank=True)
    fold = models.SmallIntegerField(null=True, help_text="The grader that never saw the building.")
    patches = models.JSONField(null=True, help_text="Each patch's box and likelihoods.")

    def __str__(self) -> str:
        return f"{self.photo} by {self.model}"


class Dismissal(models.Model):
    """A person's finding that a photo shows no gradable building."""

    photo = models.OneToOneField(Photo, models.CASCADE, primary_key=True, related_name="dismissal")
    author = models.ForeignKey(settings.AUTH_USER_MODEL, models.PROTECT, related_name="+")
    created = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"{self.photo} is not gradable"


class Offer(models.Model):
    """Keeps a picture from other analysts' grading screens for a while."""

    picture = models.OneToOneField(Picture, models.CASCADE, primary_key=True, related_name="+")
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    expires = models.DateTimeField()

    def __str__(self) -> str:
        return f"Offer of {self.pk[:12]}"
