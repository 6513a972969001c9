"""A drawn area and its summary."""

from django.contrib.gis.geos import Polygon
from rest_framework import serializers as fields

from valuation.api.filters import is_on_earth
from valuation.api.serializers.figures import OfRunSerializer

MAX_CORNERS = 1000


class AreaSerializer(fields.Serializer):
    corners = fields.ListField(
        child=fields.ListField(child=fields.FloatField(), min_length=2, max_length=2),
        min_length=3,
        max_length=MAX_CORNERS,
        help_text="Pairs of longitude and latitude.",
    )

    def validate_corners(self, corners: list[list[float]]) -> Polygon:
        if not all(is_on_earth(*corner) for corner in corners):
            raise fields.ValidationError("Write each corner as longitude and latitude.")
        return Polygon([*corners, corners[0]], srid=4326)


class AreaSummarySerializer(OfRunSerializer):
    parcels = fields.IntegerField()
    with_price = fields.IntegerField()
    overridden = fields.IntegerField()
    conditions = fields.DictField(child=fields.IntegerField(), help_text="Parcels in A, B and C.")
    total_price = fields.IntegerField()
    median_price = fields.FloatField(allow_null=True)
    median_price_per_area = fields.FloatField(allow_null=True)
    median_discount = fields.FloatField(allow_null=True)
    median_change = fields.FloatField(allow_null=True)
    median_uncertainty = fields.FloatField(allow_null=True)
    median_sale_ratio = fields.FloatField(allow_null=True)
    sales = fields.IntegerField(help_text="Parcels with a sale ratio.")
    cod = fields.FloatField(allow_null=True)
