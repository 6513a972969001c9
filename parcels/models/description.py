from django.db import models


class Condition(models.TextChoices):
    A = "A", "A, good"
    B = "B", "B, normal"
    C = "C", "C, needs repair"


def condition_or_blank(field: str, name: str) -> models.CheckConstraint:
    return models.CheckConstraint(
        name=name, condition=models.Q(**{f"{field}__in": ["", *Condition.values]})
    )


class Description(models.Model):
    """What an office records of a parcel, in a roll year or at a sale."""

    neighborhood = models.TextField(blank=True, db_default="")
    property_class = models.TextField("class", blank=True, db_default="")
    grade = models.TextField("recorded grade", blank=True, db_default="")
    year_built = models.SmallIntegerField(null=True, blank=True)
    living_area = models.FloatField(null=True, blank=True)
    lot_area = models.FloatField(null=True, blank=True)
    percent_good = models.FloatField(null=True, blank=True)
    replacement_cost = models.FloatField(null=True, blank=True)
    land_value = models.FloatField(null=True, blank=True)
    building_value = models.FloatField(null=True, blank=True)
    total_value = models.FloatField(null=True, blank=True)
    percent_complete = models.FloatField(null=True, blank=True)
    share = models.FloatField(
        null=True, blank=True, help_text="Its part, from 0 to 1, of a building on several parcels."
    )
    share_group = models.TextField(
        blank=True, db_default="", help_text="What the parcels under one building have in common."
    )
    attributes = models.JSONField(blank=True, db_default={})

    class Meta:
        abstract = True
        constraints = [
            models.CheckConstraint(
                name="%(class)s_amounts_are_possible",
                condition=models.Q(
                    living_area__gte=0,
                    lot_area__gte=0,
                    percent_good__range=(0, 100),
                    replacement_cost__gte=0,
                    land_value__gte=0,
                    building_value__gte=0,
                    total_value__gte=0,
                ),
                violation_error_message="Amounts are not negative, and percent good is at most "
                "100.",
            ),
            models.CheckConstraint(
                name="%(class)s_parts_are_possible",
                condition=models.Q(percent_complete__range=(0, 100), share__range=(0, 1)),
                violation_error_message="Percent complete is from 0 to 100, and a share from 0 "
                "to 1.",
            ),
        ]
