from typing import Any, ClassVar, Self

from django.conf import settings
from django.db import models

from parcels.models import Condition, Jurisdiction, Parcel
from parcels.models.description import condition_or_blank


class Kind(models.TextChoices):
    PHOTO = "photo"
    AERIAL = "aerial"


class Picture(models.Model):
    """A file as it was given, stored once under the SHA-256 of its content."""

    digest = models.CharField(max_length=64, primary_key=True, db_collation="C")
    format = models.CharField(max_length=10)
    fingerprint = models.BinaryField(null=True, help_text="A tiny copy of a photo, to find others.")
    is_kept = models.BooleanField(db_default=True, help_text="Otherwise only its vectors are.")

    def __str__(self) -> str:
        return self.digest[:12]

    @property
    def path(self) -> str:
        return f"pictures/{self.digest[:2]}/{self.digest[2:4]}/{self.digest}.{self.format}"


class ViewQuerySet(models.QuerySet[Any]):
    def current(self) -> Self:
        """Leaves out the chips that have been cut again, and the photos that are set aside."""
        return self.filter(is_replaced=False) if self.model is Tile else self.filter(set_aside="")

    def showable(self) -> Self:
        """The current pictures whose files are kept."""
        return self.current().filter(picture__is_kept=True)

    def of_active_parcels(self) -> Self:
        return self.filter(parcel__in=Parcel.objects.active())

    def latest_first(self) -> Self:
        return self.order_by(models.F("taken").desc(nulls_last=True), "-pk")


class View(models.Model):
    """A picture of a parcel."""

    parcel = models.ForeignKey(Parcel, models.PROTECT, related_name="%(class)ss", db_index=False)
    picture = models.ForeignKey(Picture, models.PROTECT, related_name="%(class)ss")
    taken = models.DateField(null=True, blank=True)
    source = models.TextField(help_text="The name of the file that it came from.")

    objects = ViewQuerySet.as_manager()

    class Meta:
        abstract = True
        constraints: ClassVar[list[models.BaseConstraint]] = [
            models.UniqueConstraint(name="%(class)s_is_stored_once", fields=["parcel", "picture"])
        ]

    def __str__(self) -> str:
        return self.source


class Photo(View):
    class SetAside(models.TextChoices):
        STOCK = "stock", "The same picture is on parcels that are not one building."
        FUTURE = "future", "Its date lies in the future."
        REMOVED = "removed", "An analyst removed it."

    set_aside = models.TextField(choices=SetAside, blank=True, db_default="")
    # What a person has said of a photo outlasts imports. That goes for `graded_by` too.
    is_vouched_for = models.BooleanField(db_default=False, help_text="It is no stock picture.")
    is_redated = models.BooleanField(db_default=False)
    is_finding = models.BooleanField(
        db_default=False, help_text="Its grade is a field check's, and only teaches the grader."
    )
    grade = models.TextField(choices=Condition, blank=True, db_default="")
    graded_by = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, blank=True, db_index=False
    )
    longitude = models.FloatField(null=True, blank=True)
    latitude = models.FloatField(null=True, blank=True)

    class Meta(View.Meta):
        constraints = [
            *View.Meta.constraints,
            condition_or_blank("grade", "photo_grade_is_a_condition"),
        ]


class Tile(View):
    """An aerial chip."""

    ground_metres = models.FloatField(null=True, blank=True)
    origin = models.TextField(
        blank=True, db_default="", help_text="A hash of the source, the place and the scale."
    )
    # A frozen run may still show a chip that has since been cut again.
    is_replaced = models.BooleanField(db_default=False)


class FrozenPicture(models.Model):
    """A picture that a frozen run shows, although its import was undone. A trigger adds these."""

    pk = models.CompositePrimaryKey("jurisdiction", "picture")
    jurisdiction = models.ForeignKey(Jurisdiction, models.CASCADE, related_name="+", db_index=False)
    picture = models.ForeignKey(Picture, models.PROTECT, related_name="+")

    def __str__(self) -> str:
        return self.picture_id[:12]


class Background(models.Model):
    """The imagery that the map shows under the parcels."""

    jurisdiction = models.OneToOneField(Jurisdiction, models.CASCADE, related_name="+")
    name = models.TextField()
    address = models.TextField(help_text="A path, or a service's address without its keys.")
    layer = models.TextField(blank=True)
    crs = models.TextField(blank=True)
    survey = models.JSONField(null=True, help_text="What the source found when it was opened.")
    bounds = models.JSONField(help_text="West, south, east and north.")
    min_zoom = models.SmallIntegerField()
    max_zoom = models.SmallIntegerField()
    taken = models.DateField(null=True, blank=True)
    updated = models.DateTimeField(auto_now=True)

    def __str__(self) -> str:
        return self.name


class Vector(models.Model):
    picture = models.ForeignKey(Picture, models.CASCADE, related_name="vectors", db_index=False)
    encoder_version = models.TextField()
    values = models.BinaryField(help_text="Little-endian 16-bit floats.")

    class Meta:
        constraints = [
            models.UniqueConstraint(
                name="picture_is_encoded_once", fields=["picture", "encoder_version"]
            )
        ]

    def __str__(self) -> str:
        return f"{self.picture_id[:12]} by {self.encoder_version}"


class EncoderChoice(models.Model):
    """The encoder that a jurisdiction uses in place of the default."""

    jurisdiction = models.ForeignKey(Jurisdiction, models.CASCADE, related_name="+")
    kind = models.TextField(choices=Kind)
    encoder = models.TextField()

    class Meta:
        constraints = [
            models.UniqueConstraint(name="one_encoder_per_kind", fields=["jurisdiction", "kind"])
        ]

    def __str__(self) -> str:
        return self.encoder


VIEWS: dict[str, type[Photo] | type[Tile]] = {Kind.PHOTO: Photo, Kind.AERIAL: Tile}
