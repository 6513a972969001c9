"""Why a parcel has its price, and what the price would be otherwise."""

from typing import Any

from rest_framework import serializers as fields

from parcels.models import Condition
from valuation.api.serializers.figures import why_empty
from valuation.core.explanations.results import GRID_LINES


class DriverSerializer(fields.Serializer):
    name = fields.CharField()
    value = fields.JSONField(allow_null=True, help_text="This parcel's.")
    typical = fields.JSONField(allow_null=True, help_text="The typical parcel's.")
    amount = fields.IntegerField()
    unit = fields.CharField(default="", help_text="That of the two values, if it is known.")


class DriversSerializer(fields.Serializer):
    price = fields.IntegerField(
        allow_null=True, help_text="The model's: the typical price plus all amounts."
    )
    start = fields.CharField(allow_null=True, help_text="What `typical_price` is, by the method.")
    typical_price = fields.IntegerField(allow_null=True)
    drivers = DriverSerializer(many=True)
    reason = why_empty("the list")


class ComparableSerializer(fields.Serializer):
    id = fields.CharField()
    sale_date = fields.DateField(allow_null=True)
    sale_price = fields.IntegerField()
    time_adjustment = fields.IntegerField(help_text="To the valuation date, by the price index.")
    other_adjustments = fields.IntegerField(help_text="For all that differs from this parcel.")
    adjusted_price = fields.IntegerField()
    distance_metres = fields.IntegerField(allow_null=True)
    living_area = fields.FloatField(allow_null=True)
    year_built = fields.IntegerField(allow_null=True)
    condition = fields.ChoiceField(Condition.choices, allow_null=True)
    adjustments = fields.DictField(
        child=fields.IntegerField(), help_text=f"By line of the grid: {', '.join(GRID_LINES)}."
    )
    net_adjustment = fields.IntegerField()
    gross_adjustment = fields.IntegerField(help_text="The sum of the lines, without their signs.")
    weight = fields.FloatField(help_text="Its share in the indicated value.")
    is_added = fields.BooleanField(help_text="Whether an analyst added it.")


class ComparablesSerializer(fields.Serializer):
    comparables = ComparableSerializer(many=True)
    indicated_value = fields.IntegerField(allow_null=True)
    reason = why_empty("the list")


class FactSerializer(fields.Serializer):
    name = fields.CharField()
    label = fields.CharField()  # type: ignore[assignment]
    value = fields.JSONField(allow_null=True, help_text="What the run's models were given.")
    choices = fields.ListField(child=fields.CharField(), allow_null=True)
    minimum = fields.FloatField(allow_null=True)
    maximum = fields.FloatField(allow_null=True)
    unit = fields.CharField()


class FactsSerializer(fields.Serializer):
    run = fields.IntegerField()
    facts = FactSerializer(many=True)


class ChangesSerializer(fields.Serializer):
    changes = fields.DictField(
        default=dict, help_text="New values, by the name or label of a fact. Null blanks one."
    )

    def validate(self, attrs: Any) -> Any:
        """A fact outside `changes` would otherwise be answered as if nothing had changed."""
        if set(self.initial_data) - {"changes"}:
            raise fields.ValidationError('Write the body as {"changes": {"condition": "A"}}.')
        return attrs


class WhatIfSerializer(fields.Serializer):
    run = fields.IntegerField()
    condition = fields.ChoiceField(Condition.choices, allow_null=True)
    price = fields.IntegerField(allow_null=True)
    price_low = fields.IntegerField(allow_null=True)
    price_high = fields.IntegerField(allow_null=True)
    discount = fields.FloatField(allow_null=True)
    condition_cost = fields.IntegerField(allow_null=True)
    price_reason = why_empty("the price")
    discount_reason = why_empty("the discount")
    condition_cost_reason = why_empty("the condition cost")
    run_price = fields.IntegerField(allow_null=True, help_text="The model's, with no change.")
    run_discount = fields.FloatField(allow_null=True)
    price_change = fields.IntegerField(allow_null=True)
