"""OGC API - Features, which QGIS and GDAL page through by themselves."""

from typing import Any

from django.http import Http404, HttpResponse
from django.urls import reverse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers as fields
from rest_framework.request import Request
from rest_framework.response import Response

from parcels.api import JurisdictionFileView
from valuation.api.serializers import features as documents
from valuation.api.views import features
from valuation.api.views.base import PARCEL_FIELDS, RunView, as_output

JSON, JSON_SCHEMA = "application/json", "application/schema+json"
OPENAPI = "application/vnd.oai.openapi+json;version=3.0"
SCHEMA_LINK = "http://www.opengis.net/def/rel/ogc/1.0/schema"
CONFORMS_TO = [
    f"http://www.opengis.net/spec/ogcapi-features-{part}/1.0/conf/{name}"
    for part, name in [(1, "core"), (1, "geojson"), (5, "schemas")]
]
COLLECTIONS = {
    "estimates": ("Estimates", features.OUTLINE),
    "estimate-points": ("Estimates as points", features.CENTRE),
}
_NAME = OpenApiParameter("collection", location="path", enum=list(COLLECTIONS))
_TYPES = {fields.FloatField: "number", fields.BooleanField: "boolean"}


class OgcView(RunView, JurisdictionFileView):
    def link(self, rel: str, kind: str, route: str, *arguments: str) -> dict[str, str]:
        path = reverse(route, args=[self.jurisdiction.slug, *arguments])
        if self.run and self.request.query_params.get("run"):
            path += f"?run={self.run.pk}"
        return {"rel": rel, "type": kind, "href": self.request.build_absolute_uri(path)}

    def describe(self, collection: str) -> dict[str, Any]:
        extent = self.run and self.run.map_facts.get("extent")
        return {
            "id": collection,
            "title": _find(collection)[0],
            "itemType": "feature",
            **({"extent": {"spatial": {"bbox": [extent]}}} if extent else {}),
            "links": [
                self.link("self", JSON, "ogc_collection", collection),
                self.link("items", features.GEOJSON, "ogc_items", collection),
                self.link(SCHEMA_LINK, JSON_SCHEMA, "ogc_fields", collection),
                self.link("describedby", JSON_SCHEMA, "ogc_feature_fields", collection),
            ],
        }


class Landing(OgcView):
    @extend_schema(
        operation_id="ogc",
        summary="The address to give a GIS",
        responses=documents.LandingSerializer,
    )
    def get(self, request: Request, slug: str) -> Response:
        schema = request.build_absolute_uri(f"{reverse('schema')}?format=json")
        links = [
            self.link("self", JSON, "ogc"),
            {"rel": "service-desc", "type": OPENAPI, "href": schema},
            self.link("conformance", JSON, "ogc_conformance"),
            self.link("data", JSON, "ogc_collections"),
        ]
        return Response({"title": self.jurisdiction.name, "links": links})


class Conformance(OgcView):
    @extend_schema(
        operation_id="ogc_conformance",
        summary="The parts of the standard that are served",
        responses=documents.ConformanceSerializer,
    )
    def get(self, request: Request, slug: str) -> Response:
        return Response({"conformsTo": CONFORMS_TO})


class Collections(OgcView):
    @extend_schema(
        operation_id="ogc_collections",
        summary="The layers",
        responses=documents.CollectionsSerializer,
    )
    def get(self, request: Request, slug: str) -> Response:
        links = [self.link("self", JSON, "ogc_collections")]
        return Response({"links": links, "collections": list(map(self.describe, COLLECTIONS))})


class Collection(OgcView):
    @extend_schema(
        operation_id="ogc_collection",
        summary="One layer",
        parameters=[_NAME],
        responses=documents.CollectionSerializer,
    )
    def get(self, request: Request, slug: str, collection: str) -> Response:
        return Response(self.describe(collection))


def _describes_fields(name: str, summary: str) -> Any:
    return extend_schema(
        operation_id=name,
        summary=summary,
        parameters=[_NAME],
        responses={(200, JSON_SCHEMA): OpenApiTypes.OBJECT},
    )


# Without these two a client guesses the types, and takes a column that starts empty for text.
class Fields(OgcView):
    @_describes_fields("ogc_fields", "A layer's fields and their types, as QGIS reads them")
    def get(self, request: Request, slug: str, collection: str) -> Response:
        kind = "geometry-point" if _find(collection)[1] == features.CENTRE else "geometry-any"
        geometry = {"format": kind, "x-ogc-role": "primary-geometry"}
        return _schema(collection, _field_types() | {"geometry": geometry})


class FeatureFields(OgcView):
    @_describes_fields("ogc_feature_fields", "The same, as GDAL reads them")
    def get(self, request: Request, slug: str, collection: str) -> Response:
        types = _field_types()
        # GDAL makes this column from the feature's own id, and a second one would be empty.
        del types["id"]
        return _schema(collection, {"properties": {"type": "object", "properties": types}})


class Items(features.FeatureView):
    @features.page_of_features("ogc_items", "A page of a layer", "ogc", _NAME)
    def get(self, request: Request, slug: str, collection: str) -> HttpResponse:
        return self.features(_find(collection)[1])


class Item(OgcView):
    @extend_schema(
        operation_id="ogc_item",
        summary="One parcel of a layer",
        parameters=[_NAME],
        responses={(200, features.GEOJSON): documents.FeatureSerializer},
    )
    def get(self, request: Request, slug: str, collection: str, id: str) -> HttpResponse:
        shape = features.as_geojson(_find(collection)[1])
        row = self.one(self.reader.parcels().values(*PARCEL_FIELDS, shape=shape))
        links = [
            self.link("self", features.GEOJSON, "ogc_item", collection, id),
            self.link("collection", JSON, "ogc_collection", collection),
        ]
        return features.geojson_response(features.feature(as_output(row)) | {"links": links})


def _find(collection: str) -> tuple[str, str]:
    if collection not in COLLECTIONS:
        raise Http404(f"The collections are {' and '.join(COLLECTIONS)}.")
    return COLLECTIONS[collection]


def _field_types() -> dict[str, Any]:
    return {
        name: {"type": _TYPES.get(type(field), "string"), "x-ogc-propertySeq": place}
        for place, (name, field) in enumerate(documents.PropertiesSerializer().fields.items(), 1)
    }


def _schema(collection: str, properties: dict[str, Any]) -> Response:
    schema = {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": _find(collection)[0],
        "type": "object",
        "properties": properties,
    }
    return Response(schema, content_type=JSON_SCHEMA)
