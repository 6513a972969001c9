"""Imports, and the history from which they are undone."""

from typing import Self

from django.db import models

from parcels.models.jurisdiction import Jurisdiction


class ImportQuerySet(models.QuerySet["Import"]):
    def standing(self) -> Self:
        return self.filter(undone=None)

    def of_data(self) -> Self:
        return self.filter(kind=Import.Kind.DATA)


class Import(models.Model):
    """One import that changed something. Later ones recall its mapping."""

    class Kind(models.TextChoices):
        DATA = "data"
        PHOTOS = "photos"
        CHIPS = "chips"

    jurisdiction = models.ForeignKey(Jurisdiction, models.CASCADE, related_name="imports")
    number = models.IntegerField(help_text="Its place among the jurisdiction's imports.")
    kind = models.TextField(choices=Kind, default=Kind.DATA)
    source = models.TextField()
    actor = models.TextField(blank=True, help_text="Blank for the command line.")
    mapping = models.JSONField(default=dict)
    summary = models.JSONField(default=dict)
    table_hash = models.TextField(blank=True, help_text="Tells when the same table comes again.")
    last_parcel = models.BigIntegerField(
        null=True, help_text="The highest key of a roll that listed every parcel."
    )
    added_keys = models.JSONField(
        null=True,
        help_text="By table, the ranges of keys within which the jurisdiction's rows are its own. "
        "Empty for an import from before history was kept.",
    )
    created = models.DateTimeField(auto_now_add=True)
    undone = models.DateTimeField(null=True, blank=True)

    objects = ImportQuerySet.as_manager()

    class Meta:
        ordering = ["-id"]
        constraints = [
            models.UniqueConstraint(name="one_import_per_number", fields=["jurisdiction", "number"])
        ]

    def __str__(self) -> str:
        return self.source

    @property
    def has_history(self) -> bool:
        return self.added_keys is not None

    @property
    def status(self) -> str:
        return "undone" if self.undone else "stands" if self.has_history else "not undoable"


class FormerRow(models.Model):
    """What a row held before an import changed or deleted it. A database trigger writes these."""

    pk = models.CompositePrimaryKey("changed_by", "table_name", "key")
    # A county's rows are not checked one by one.
    changed_by = models.ForeignKey(
        Import, models.CASCADE, related_name="former_rows", db_index=False, db_constraint=False
    )
    table_name = models.TextField()
    key = models.BigIntegerField()
    was_deleted = models.BooleanField()
    before = models.JSONField(help_text="The columns that changed, as text.")
    after = models.JSONField(null=True, help_text="Their new values, where people also edit them.")

    def __str__(self) -> str:
        return f"Row {self.key} of {self.table_name}"
