"""A parcel's past."""

from rest_framework import serializers as fields

from parcels.models import Assessment, Sale
from valuation.models import Estimate, Override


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


class PastOverrideSerializer(fields.ModelSerializer):
    class Meta:
        model = Override
        fields = ["condition", "price", "reason", "created", "withdrawn"]


class HistorySerializer(fields.Serializer):
    sales = PastSaleSerializer(many=True)
    rolls = PastRollSerializer(many=True)
    estimates = PastEstimateSerializer(
        many=True, help_text="The models' own figures, up to this run."
    )
    overrides = PastOverrideSerializer(many=True)
