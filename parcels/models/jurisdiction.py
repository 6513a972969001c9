from datetime import date
from uuid import uuid4

from django.db import models
from django.db.models.functions import Coalesce

DEFAULT_BUILDING_SHARE = 0.7
RATIO_MEASURES = {
    "median_ratio": "Median ratio",
    "cod": "COD",
    "prd": "PRD",
    "prb": "PRB",
    "vei": "VEI",
}


def is_plausible_valuation_date(day: date) -> bool:
    return 1900 < day.year <= date.today().year + 10


def usual_ratio_ranges() -> dict[str, list[float]]:
    """The IAAO's ranges for houses, as other implementations give them."""
    return {
        "median_ratio": [0.9, 1.1],
        "cod": [5, 15],
        "prd": [0.98, 1.03],
        "prb": [-0.05, 0.05],
        "vei": [-10, 10],
    }


class Jurisdiction(models.Model):
    class ScaleOrigin(models.TextChoices):
        STATED = "stated"
        NAMED = "named", "read from the grades' names"
        INFERRED = "inferred", "inferred from prices"

    slug = models.SlugField(unique=True)
    name = models.CharField(max_length=200)
    credit = models.CharField(
        max_length=300, blank=True, help_text="Where the data comes from. Shown on the map."
    )
    currency_symbol = models.CharField(max_length=5, blank=True)
    condition_scale = models.TextField(
        blank=True,
        help_text="How the office's grades map to A, B and C, as in A=1,2;B=3,4;C=5,6,7. "
        "A change shows in the next run.",
    )
    condition_scale_origin = models.CharField(choices=ScaleOrigin, blank=True, editable=False)
    building_share = models.FloatField(
        default=DEFAULT_BUILDING_SHARE,
        help_text="The building's share of a parcel's value. The market discount uses it when "
        "the roll has no land and building values.",
    )
    # For an attribute that the office has ruled on, whether the price model may see it.
    attribute_choices = models.JSONField(default=dict, editable=False)
    # By input, the direction, order, label and unit that analysts have given it.
    input_choices = models.JSONField(default=dict, db_default={}, editable=False)
    valuation_date = models.DateField(
        null=True, blank=True, help_text="Blank means the day of the latest valid sale."
    )
    sales_from = models.DateField(
        null=True, blank=True, help_text="Blank means six years back, or further for 500 sales."
    )
    sales_to = models.DateField(
        null=True, blank=True, help_text="It may be after the valuation date, which a blank means."
    )
    ratio_ranges = models.JSONField(
        default=usual_ratio_ranges, help_text="The lowest and highest that a ratio study accepts."
    )
    # Drawn and not counted, so that none recurs after a rollback or a restore.
    revision = models.UUIDField(default=uuid4, editable=False, help_text="New after any change.")
    inputs_revision = models.UUIDField(
        default=uuid4, editable=False, help_text="The last revision that changed what models read."
    )

    class Meta:
        ordering = ["name"]
        constraints = [
            models.CheckConstraint(
                name="building_share_is_a_share",
                condition=models.Q(building_share__gt=0, building_share__lte=1),
                violation_error_message="The building's share lies above 0 and up to 1.",
            ),
            models.CheckConstraint(
                name="sales_window_runs_forwards",
                condition=models.Q(sales_from__lte=Coalesce("sales_to", "valuation_date")),
                violation_error_message="The sales window must begin before it ends.",
            ),
        ]

    def __str__(self) -> str:
        return self.name

    def revise(self, *, inputs: bool = True) -> None:
        """Marks what was worked out from its data as outdated. `inputs` outdates its runs too.

        Call it last in the transaction of the change, as it locks the row.
        """
        self.revision = uuid4()
        if inputs:
            self.inputs_revision = self.revision
        self.save(update_fields=["revision", *["inputs_revision"] * inputs])
