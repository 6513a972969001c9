"""Jurisdictions, their runs and the runs' ratio studies."""

from rest_framework import serializers as fields

from parcels.models import Jurisdiction
from valuation.models import Run


class JurisdictionSerializer(fields.ModelSerializer):
    class Meta:
        model = Jurisdiction
        fields = ["slug", "name", "credit", "currency_symbol"]


class RunSerializer(fields.ModelSerializer):
    current = fields.BooleanField(help_text="Whether routes answer from it by default.")

    class Meta:
        model = Run
        fields = [
            "id",
            "valuation_date",
            "created",
            "parcel_count",
            "current",
            "published",
            "frozen",
        ]


class StatisticsSerializer(fields.Serializer):
    n = fields.IntegerField(help_text="Sales.")
    median_ratio = fields.FloatField()
    cod = fields.FloatField(allow_null=True)
    prd = fields.FloatField(allow_null=True)
    prb = fields.FloatField(allow_null=True)
    vei = fields.FloatField(allow_null=True)
    vei_groups = fields.IntegerField(allow_null=True)
    intervals = fields.DictField(
        child=fields.ListField(child=fields.FloatField(), allow_null=True),
        help_text="Each statistic's 95% interval.",
    )
    out_of_range = fields.ListField(
        child=fields.CharField(), help_text="Those whose whole interval lies outside its range."
    )
    reasons = fields.DictField(child=fields.CharField(), help_text="Why a statistic is null.")


class BothWaysSerializer(StatisticsSerializer):
    trimmed = StatisticsSerializer()


class GroupSerializer(BothWaysSerializer):
    group = fields.CharField()


class GroupedSerializer(BothWaysSerializer):
    by = fields.DictField(child=GroupSerializer(many=True))


class StudySerializer(GroupedSerializer):
    jurisdiction = fields.CharField()
    run = fields.IntegerField()
    valuation_date = fields.DateField()
    sales_since = fields.DateField(allow_null=True)
    time_adjusted = fields.BooleanField()
    sales_without_a_price = fields.IntegerField()
    published = GroupedSerializer(
        required=False, help_text="The same study of the run's own values, which saw the sales."
    )
    roll = GroupedSerializer(allow_null=True, help_text="The same study of the roll's values.")
    sales_chasing = fields.DictField()
    updating = fields.BooleanField(
        required=False,
        help_text="Present while a large jurisdiction's study lags its sales or overrides.",
    )
