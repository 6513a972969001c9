"""What the API answers with."""

from rest_framework import serializers as fields

from imagery.models import Kind
from parcels.models import Assessment, Condition, Jurisdiction, Sale
from valuation.models import Basis, ConditionSource, Estimate


def _reason(of: str) -> fields.CharField:
    return fields.CharField(allow_null=True, help_text=f"Why {of} is empty, when it is.")


class JurisdictionSerializer(fields.ModelSerializer):
    class Meta:
        model = Jurisdiction
        fields = ["slug", "name", "credit"]


class FiguresSerializer(fields.Serializer):
    id = fields.CharField(source="account")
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
    condition_reason = _reason("the condition")
    price_reason = _reason("the price or its interval")
    discount_reason = _reason("the discount")
    condition_cost_reason = _reason("the condition cost")
    price_source = fields.ChoiceField(["model", "override"], allow_null=True)
    model_price = fields.IntegerField(allow_null=True, help_text="The price before any override.")
    override_reason = fields.CharField(allow_null=True)
    awaits_rerun = fields.BooleanField(
        help_text="The condition has been changed since the run that set the other figures."
    )


class EstimateSerializer(FiguresSerializer):
    run = fields.IntegerField(allow_null=True)
    valuation_date = fields.DateField(allow_null=True)
    price_target = fields.CharField(
        allow_null=True, help_text="The roll's column that prices imitate, if not sales."
    )


class ParcelSerializer(FiguresSerializer):
    address = fields.CharField(allow_blank=True)
    longitude = fields.FloatField(allow_null=True)
    latitude = fields.FloatField(allow_null=True)


class PictureSerializer(fields.Serializer):
    kind = fields.ChoiceField(Kind.choices)
    url = fields.CharField()
    taken = fields.DateField(allow_null=True)


class ParcelDetailSerializer(ParcelSerializer):
    pictures = PictureSerializer(many=True)


class DriverSerializer(fields.Serializer):
    name = fields.CharField()
    value = fields.JSONField(allow_null=True, help_text="This parcel's.")
    typical = fields.JSONField(allow_null=True, help_text="The typical parcel's.")
    amount = fields.IntegerField()


class DriversSerializer(fields.Serializer):
    price = fields.IntegerField(
        allow_null=True, help_text="The model's: the typical price plus all amounts."
    )
    typical_price = fields.IntegerField(allow_null=True)
    drivers = DriverSerializer(many=True)
    reason = _reason("the list")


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


class ComparablesSerializer(fields.Serializer):
    comparables = ComparableSerializer(many=True)
    reason = _reason("the list")


class PastSaleSerializer(fields.ModelSerializer):
    valid = fields.BooleanField()
    reason = fields.CharField(source="verdict")

    class Meta:
        model = Sale
        fields = ["date", "price", "deed", "valid", "reason"]


class PastRollSerializer(fields.ModelSerializer):
    class Meta:
        model = Assessment
        fields = [
            "roll_year",
            "grade",
            "living_area",
            "land_value",
            "building_value",
            "total_value",
        ]


class PastEstimateSerializer(fields.ModelSerializer):
    valuation_date = fields.DateField(source="run.valuation_date")

    class Meta:
        model = Estimate
        fields = ["run", "valuation_date", "condition", "price", "discount"]


class HistorySerializer(fields.Serializer):
    sales = PastSaleSerializer(many=True)
    rolls = PastRollSerializer(many=True)
    estimates = PastEstimateSerializer(
        many=True, help_text="The models' own figures, up to the current run."
    )
