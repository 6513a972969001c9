"""Parcels as GeoJSON."""

from typing import Any

import msgspec
from django.db.models import TextField
from django.db.models.expressions import RawSQL
from django.http import HttpResponse
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.request import Request

from parcels.api import JurisdictionFileView
from valuation.api.paging import FeaturePages
from valuation.api.serializers.features import FeatureCollectionSerializer
from valuation.api.views.base import PARCEL_FIELDS, FilteredView

GEOJSON = "application/geo+json"
# A GIS layer has one type of shape, so every outline is a multipolygon.
OUTLINE = """CASE WHEN ST_Dimension(parcels_parcel.geometry) = 2
    THEN ST_Multi(ST_ForcePolygonCCW(parcels_parcel.geometry)) ELSE parcels_parcel.geometry END"""
CENTRE = "ST_Point(parcels_parcel.longitude, parcels_parcel.latitude)"


def page_of_features(name: str, summary: str, tag: str, *more: OpenApiParameter) -> Any:
    paging = [
        OpenApiParameter("limit", int, description="Features on a page, up to 1,000."),
        OpenApiParameter("cursor", str, description="From the link to the next page."),
    ]
    return extend_schema(
        operation_id=name,
        summary=summary,
        tags=[tag],
        filters=True,
        parameters=[*more, *paging],
        responses={(200, GEOJSON): FeatureCollectionSerializer},
    )


def as_geojson(shape: str) -> RawSQL:
    return RawSQL(f"ST_AsGeoJSON({shape}, 7)", [], TextField())


def feature(row: dict[str, Any]) -> dict[str, Any]:
    shape = row.pop("shape")
    geometry = shape and msgspec.Raw(shape)
    # In a column of whole numbers, QGIS shows what is missing as 0.
    values = {name: float(value) if type(value) is int else value for name, value in row.items()}
    return {"type": "Feature", "id": row["id"], "geometry": geometry, "properties": values}


def geojson_response(document: dict[str, Any]) -> HttpResponse:
    return HttpResponse(msgspec.json.encode(document), content_type=GEOJSON)


class FeatureView(FilteredView, JurisdictionFileView):
    pagination_class = FeaturePages

    def features(self, shape: str) -> HttpResponse:
        rows = self.page(*PARCEL_FIELDS, shape=as_geojson(shape))
        assert isinstance(self.paginator, FeaturePages)
        links = {"self": self.request.build_absolute_uri(), "next": self.paginator.get_next_link()}
        return geojson_response(
            {
                "type": "FeatureCollection",
                "run": self.run and self.run.pk,
                "next": links["next"],
                "links": [
                    {"rel": rel, "type": GEOJSON, "href": url} for rel, url in links.items() if url
                ],
                "numberReturned": len(rows),
                "features": [feature(row) for row in rows],
            }
        )


class ParcelFeatures(FeatureView):
    @page_of_features("parcels_geojson", "Parcels with their shapes and figures", "parcels")
    def get(self, request: Request, slug: str) -> HttpResponse:
        return self.features(OUTLINE)
