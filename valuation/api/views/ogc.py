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
from valuation.api.serializers.figures import ParcelSerializer
from valuation.api.views import features
from valuation.api.views.base import PARCEL_FIELDS, RunView, with_id

JSON, JSON_SCHEMA = "application/json", "application/schema+json"
OPENAPI = "application/vnd.oai.openapi+json;version=3.0"
STANDARD = "http://www.opengis.net/spec/ogcapi-features-1/1.0/conf"
COLLECTIONS = {
    "estimates": ("Estimates", features.OUTLINE),
    "estimate-points": ("Estimates as points", features.CENTRE),
}
_NAME = OpenApiParameter("collection", location="path", enum=list(COLLECTIONS))
_TYPES = {
    fields.IntegerField: "integer",
    fields.FloatField: "number",
    fields.BooleanField: "boolean",
}


class OgcView(RunView, JurisdictionFileView):
    def link(self, rel: str, kind: str, route: str, *arguments: str) -> dict[str, str]:
        path = reverse(route, args=[self.jurisdiction.slug, *arguments])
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
                self.link("describedby", JSON_SCHEMA, "ogc_fields", collection),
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
        return Response({"conformsTo": [f"{STANDARD}/core", f"{STANDARD}/geojson"]})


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


class Fields(OgcView):
    """Without it a client guesses the types, and takes a column that starts empty for text."""

    @extend_schema(
        operation_id="ogc_fields",
        summary="A layer's fields and their types",
        description="",
        parameters=[_NAME],
        responses={(200, JSON_SCHEMA): OpenApiTypes.OBJECT},
    )
    def get(self, request: Request, slug: str, collection: str) -> Response:
        types = {
            name: {"type": _TYPES.get(type(field), "string")}
            for name, field in ParcelSerializer().fields.items()
            # GDAL makes this column from the feature's own id, and a second one would be empty.
            if name != "id"
        }
        schema = {
            "title": _find(collection)[0],
            "type": "object",
            "properties": {"properties": {"type": "object", "properties": types}},
        }
        return Response(schema, content_type=JSON_SCHEMA)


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
        row = self.one(self.parcels().values(*PARCEL_FIELDS, shape=shape))
        links = [
            self.link("self", features.GEOJSON, "ogc_item", collection, id),
            self.link("collection", JSON, "ogc_collection", collection),
        ]
        return features.geojson_response(features.feature(with_id(row)) | {"links": links})


def _find(collection: str) -> tuple[str, str]:
    if collection not in COLLECTIONS:
        raise Http404(f"The collections are {' and '.join(COLLECTIONS)}.")
    return COLLECTIONS[collection]
