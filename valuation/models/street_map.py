from django.db import models

from parcels.models import Jurisdiction


class StreetMap(models.Model):
    """What the map draws under the parcels: a stored PMTiles file, or an outside address."""

    jurisdiction = models.OneToOneField(
        Jurisdiction, models.CASCADE, primary_key=True, related_name="+"
    )
    file = models.TextField(blank=True, help_text="Its name in the storage.")
    source = models.TextField(help_text="The address, or what the file was called.")
    attribution = models.TextField()
    facts = models.JSONField(default=dict, help_text="A file's kind of tile, zooms and layers.")

    def __str__(self) -> str:
        return self.source

    @property
    def is_style(self) -> bool:
        return not self.file and "{z}" not in self.source
