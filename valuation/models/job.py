from enum import StrEnum

from django.db import models

from parcels.models import Jurisdiction
from valuation.models.run import Run


class Job(models.Model):
    """Work that is too long for a request, which a process of its own does."""

    class Kind(StrEnum):
        REVALUATION = "revaluation"
        EXPORT = "export"
        FREEZE = "freeze"
        IMPORT = "import"
        RECOUNT = "recount"

    class State(models.TextChoices):
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"

    jurisdiction = models.ForeignKey(Jurisdiction, models.PROTECT, related_name="jobs")
    kind = models.TextField()
    options = models.JSONField(default=dict)
    actor = models.TextField(blank=True, help_text="Who started it. Blank for the command line.")
    process_id = models.IntegerField(null=True, help_text="Empty for the command line.")
    state = models.TextField(choices=State, default=State.RUNNING)
    run = models.ForeignKey(Run, models.PROTECT, null=True, related_name="jobs")
    summary = models.JSONField(null=True)
    error = models.TextField(blank=True)
    started = models.DateTimeField(auto_now_add=True)
    ended = models.DateTimeField(null=True)

    class Meta:
        ordering = ["-id"]
        constraints = [
            models.UniqueConstraint(
                name="one_running_job_of_a_kind",
                fields=["jurisdiction", "kind"],
                condition=models.Q(state="running"),
            )
        ]

    def __str__(self) -> str:
        return f"The {self.kind}"

    @property
    def is_running(self) -> bool:
        return self.state == self.State.RUNNING
