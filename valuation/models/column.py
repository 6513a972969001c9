from django.db import models

from valuation.models.run import Run


class RunColumn(models.Model):
    """One field of all a run's estimates, in the order of the parcels' ids."""

    pk = models.CompositePrimaryKey("run", "name")
    run = models.ForeignKey(Run, models.PROTECT, related_name="columns", db_index=False)
    name = models.TextField()
    dtype = models.TextField(help_text="NumPy's name for the type of the values.")
    content = models.BinaryField()
    labels = models.JSONField(help_text="The texts that the values stand for, if they do.")

    def __str__(self) -> str:
        return f"{self.name} of {self.run}"
