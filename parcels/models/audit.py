from django.db import models

from parcels.models.jurisdiction import Jurisdiction
from parcels.models.parcel import Parcel


class Topic(models.TextChoices):
    IMPORT = "import", "Imports"
    PICTURES = "pictures", "Pictures"
    SALE = "sale", "Sales"
    REVALUATION = "revaluation", "Revaluations"
    REVIEW = "review", "Review"
    OVERRIDE = "override", "Overrides"
    RUN = "run", "Runs"
    EXPORT = "export", "Exports"
    ACCESS = "access", "Access"
    SETTINGS = "settings", "Settings"
    MODEL_SETTINGS = "model_settings", "Model settings"


class AuditEntry(models.Model):
    """Who did what, and when. A database trigger refuses to change or delete one."""

    jurisdiction = models.ForeignKey(
        Jurisdiction, models.PROTECT, related_name="audit_entries", db_index=False
    )
    # A name and not a key, so that the entry outlives the user. Blank for the command line.
    actor = models.TextField(blank=True)
    topic = models.TextField(choices=Topic)
    text = models.TextField()
    parcel = models.ForeignKey(
        Parcel, models.PROTECT, null=True, blank=True, related_name="audit_entries"
    )
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-id"]
        indexes = [
            models.Index(name="audit_by_time", fields=["jurisdiction", "id"]),
            models.Index(name="audit_by_topic", fields=["jurisdiction", "topic", "id"]),
        ]

    def __str__(self) -> str:
        return self.text
