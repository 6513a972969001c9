from django.db import models

from valuation.models.run import Run


class Publication(models.Model):
    """Marks a run that is or was published, so that clients can be told that it was replaced."""

    run = models.OneToOneField(Run, models.PROTECT, primary_key=True, related_name="publication")
    since = models.DateTimeField(null=True, help_text="When it was last published.")

    def __str__(self) -> str:
        return f"Publication of {self.run}"
