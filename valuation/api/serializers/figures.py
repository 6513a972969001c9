"""A parcel's figures. Rows are sent as they are read, so these describe more than they do."""

from typing import Any

from rest_framework import serializers as fields

from imagery.models import Kind
from parcels.models import Condition
from valuation.models import Basis, ConditionSource, PriceMethod

MAX_IDS = 1000


def why_empty(of: str) -> fields.CharField:
    return fields.CharField(allow_null=True, help_text=f"Why {of} is empty, when it is.")


def _number(meaning: str) -> fields.FloatField:
    return fields.FloatField(allow_null=True, help_text=meaning)


class FiguresSerializer(fields.Serializer):
    id = fields.CharField()
    condition = fields.ChoiceField(Condition.choices, allow_null=True)
    condition_score = fields.FloatField(
        allow_null=True, help_text="0 for surely A to 1 for surely C."
    )
    condition_source = fields.ChoiceField(ConditionSource.choices, allow_null=True)
    price = fields.IntegerField(allow_null=True, help_text="Market value as the parcel stands.")
    price_low = fields.IntegerField(allow_null=True, help_text="The low end of a 90% interval.")
    price_high = fields.IntegerField(allow_null=True, help_text="The high end of a 90% interval.")
    discount = fields.FloatField(
        allow_null=True,
        help_text="The share of the building's as-new value lost to age and condition. The price "
        "already reflects it.",
    )
    discount_basis = fields.ChoiceField(Basis.choices, allow_null=True)
    condition_cost = fields.IntegerField(
        allow_null=True, help_text="What the parcel would gain in condition A."
    )
    recorded_condition = fields.ChoiceField(
        Condition.choices, allow_null=True, help_text="The roll's grade."
    )
    predicted_condition = fields.ChoiceField(
        Condition.choices, allow_null=True, help_text="The model's reading of the photos."
    )
    condition_reason = why_empty("the condition")
    price_reason = why_empty("the price or its interval")
    discount_reason = why_empty("the discount")
    condition_cost_reason = why_empty("the condition cost")
    price_source = fields.ChoiceField(["model", "override"], allow_null=True)
    model_price = fields.IntegerField(allow_null=True, help_text="The price before any override.")
    override_reason = fields.CharField(allow_null=True)
    awaits_rerun = fields.BooleanField(
        help_text="The condition has been changed since the run that set the other figures."
    )
    model_condition = fields.ChoiceField(
        Condition.choices, allow_null=True, help_text="The condition before any override."
    )


class SplitSerializer(fields.Serializer):
    price_method = fields.ChoiceField(
        PriceMethod.choices, allow_null=True, help_text="How the model's price was made."
    )
    land_price = fields.IntegerField(allow_null=True, help_text="The land's part of the price.")
    building_price = fields.IntegerField(allow_null=True, help_text="The rest, with outbuildings.")
    predicted_probability = fields.FloatField(
        allow_null=True,
        help_text="That `predicted_condition` is right, given the roll's grade too.",
    )


class OfRunSerializer(fields.Serializer):
    run = fields.IntegerField(allow_null=True)
    valuation_date = fields.DateField(allow_null=True)
    price_target = fields.CharField(
        allow_null=True, help_text="The roll's column that prices imitate, if not sales."
    )


class EstimateSerializer(FiguresSerializer, SplitSerializer, OfRunSerializer):
    pass


class DetailsSerializer(fields.Serializer):
    address = fields.CharField(allow_blank=True)
    longitude = fields.FloatField(allow_null=True)
    latitude = fields.FloatField(allow_null=True)
    property_class = fields.CharField(allow_null=True)
    neighborhood = fields.CharField(allow_null=True)
    year_built = fields.IntegerField(allow_null=True)
    living_area = fields.FloatField(allow_null=True)
    lot_area = fields.FloatField(allow_null=True)
    roll_value = _number("The roll's total value when the run was made.")
    adjusted_sale_price = fields.IntegerField(
        allow_null=True, help_text="Its last sale in the ratio study, at the valuation date."
    )
    price_per_area = _number("The price over the living area.")
    change = _number("From the roll's value to the price: 0.1 is 10% more.")
    sale_ratio = _number("The price over the adjusted sale price.")
    uncertainty = _number("Half the interval's width, as a share of the price.")


class ParcelSerializer(FiguresSerializer, DetailsSerializer, SplitSerializer):
    pass


class PictureSerializer(fields.Serializer):
    kind = fields.ChoiceField(Kind.choices)
    url = fields.CharField()
    taken = fields.DateField(allow_null=True)


class ParcelDetailSerializer(ParcelSerializer, OfRunSerializer):
    pictures = PictureSerializer(many=True)


class IdsSerializer(fields.Serializer):
    ids = fields.ListField(
        child=fields.CharField(trim_whitespace=False, allow_blank=True),
        min_length=1,
        max_length=MAX_IDS,
    )

    def to_internal_value(self, data: Any) -> Any:
        # The field itself would check every id before it counts them.
        if isinstance(ids := data.get("ids"), list) and len(ids) > MAX_IDS:
            raise fields.ValidationError({"ids": [f"Ask for at most {MAX_IDS:,} at a time."]})
        return super().to_internal_value(data)


class LookupSerializer(OfRunSerializer):
    results = ParcelSerializer(many=True, help_text="In the order asked for.")
    missing = fields.ListField(child=fields.CharField(), help_text="The ids that no parcel has.")
