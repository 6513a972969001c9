from django.db import models

from parcels.models import Parcel
from valuation.models.run import Run


class FrozenRecord(models.Model):
    """What a later import could change of a parcel, as it stood when a run was frozen."""

    pk = models.CompositePrimaryKey("run", "parcel")
    # Copied from the tables that they name. A county is not checked again key by key.
    run = models.ForeignKey(Run, models.PROTECT, "records", db_index=False, db_constraint=False)
    parcel = models.ForeignKey(
        Parcel, models.PROTECT, "frozen_records", db_index=False, db_constraint=False
    )
    address = models.TextField(blank=True)
    longitude = models.FloatField(null=True)
    latitude = models.FloatField(null=True)
    pictures = models.JSONField(null=True, help_text="Each one's kind, digest and date taken.")
    sales = models.JSONField(null=True, help_text="Each valid sale's date and price.")

    def __str__(self) -> str:
        return f"{self.parcel} at the freeze of {self.run}"
