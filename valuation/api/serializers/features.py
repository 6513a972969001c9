"""GeoJSON, and the documents of OGC API - Features."""

from rest_framework import serializers as fields

from valuation.api.serializers.figures import ParcelSerializer


class LinkSerializer(fields.Serializer):
    rel = fields.CharField()
    type = fields.CharField()
    href = fields.CharField()


class PropertiesSerializer(ParcelSerializer):
    """A parcel's fields, with every number as a decimal."""

    def get_fields(self) -> dict[str, fields.Field]:
        return {
            name: fields.FloatField(allow_null=True, help_text=field.help_text)
            if isinstance(field, fields.IntegerField)
            else field
            for name, field in super().get_fields().items()
        }


class FeatureSerializer(fields.Serializer):
    type = fields.CharField(help_text="Feature")
    id = fields.CharField()
    geometry = fields.DictField(allow_null=True, help_text="In longitude and latitude.")
    properties = PropertiesSerializer()


class FeatureCollectionSerializer(fields.Serializer):
    type = fields.CharField(help_text="FeatureCollection")
    run = fields.IntegerField(allow_null=True)
    next = fields.CharField(allow_null=True)
    links = LinkSerializer(many=True)
    numberReturned = fields.IntegerField()
    features = FeatureSerializer(many=True)


class LandingSerializer(fields.Serializer):
    title = fields.CharField()
    links = LinkSerializer(many=True)


class ConformanceSerializer(fields.Serializer):
    conformsTo = fields.ListField(child=fields.CharField())


class CollectionSerializer(LandingSerializer):
    id = fields.CharField()
    itemType = fields.CharField()
    extent = fields.DictField(required=False)


class CollectionsSerializer(fields.Serializer):
    links = LinkSerializer(many=True)
    collections = CollectionSerializer(many=True)
