"""What an office decides about its roll, beyond single parcels."""

from typing import Self, TypedDict

from django.contrib.gis.db import models

from parcels.models import Jurisdiction

MIN_FACTOR, MAX_FACTOR = 0.1, 10


class Assessing(TypedDict):
    level: float
    class_levels: dict[str, float]
    rounding: int


class RollPolicy(models.Model):
    jurisdiction = models.OneToOneField(
        Jurisdiction, models.CASCADE, primary_key=True, related_name="+"
    )
    assessment_level = models.FloatField(
        default=1, help_text="The share of market value that is assessed, as in 0.4."
    )
    class_levels = models.JSONField(default=dict, blank=True)
    rounding = models.PositiveIntegerField(
        default=1, help_text="Assessed values are multiples of this, as in 100."
    )
    appeal_text = models.TextField(
        "how to appeal", blank=True, max_length=1500, help_text="It ends every notice."
    )
    method_choices = models.JSONField(default=dict, help_text="By group, an analyst's method.")

    class Meta:
        constraints = [
            models.CheckConstraint(
                name="level_and_rounding_are_possible",
                condition=models.Q(assessment_level__gt=0, assessment_level__lte=2, rounding__gt=0),
                violation_error_message="The level lies above 0 and up to 2, and rounding above 0.",
            )
        ]

    def __str__(self) -> str:
        return f"Roll policy of {self.jurisdiction}"

    @classmethod
    def of(cls, jurisdiction: Jurisdiction) -> "RollPolicy":
        return cls.objects.filter(pk=jurisdiction.pk).first() or cls(jurisdiction=jurisdiction)

    @property
    def assessing(self) -> Assessing:
        return Assessing(
            level=self.assessment_level, class_levels=self.class_levels, rounding=self.rounding
        )


class FactorQuerySet(models.QuerySet["Factor"]):
    def current(self) -> Self:
        return self.filter(withdrawn=None)


class Factor(models.Model):
    """A multiplier on the prices of a class, a neighborhood or an area, in the runs made since."""

    jurisdiction = models.ForeignKey(Jurisdiction, models.CASCADE, related_name="factors")
    multiplier = models.FloatField()
    property_class = models.TextField("class", blank=True)
    neighborhood = models.TextField(blank=True)
    area = models.PolygonField(null=True, blank=True, spatial_index=False)
    reason = models.TextField()
    actor = models.TextField()
    created = models.DateTimeField(auto_now_add=True)
    withdrawn = models.DateTimeField(null=True, blank=True)

    objects = FactorQuerySet.as_manager()

    class Meta:
        ordering = ["-id"]
        constraints = [
            models.CheckConstraint(
                name="factor_is_plausible",
                condition=models.Q(multiplier__range=(MIN_FACTOR, MAX_FACTOR)),
            )
        ]

    def __str__(self) -> str:
        parts = [
            self.property_class and f"class {self.property_class}",
            self.neighborhood and f"neighborhood {self.neighborhood}",
            "a drawn area" * bool(self.area),
        ]
        return f"{self.multiplier:g} on {' in '.join(filter(None, parts))}"
