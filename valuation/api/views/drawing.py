"""What the map asks for: tiles, and the parcels in a drawn area."""

from django.http import Http404, HttpResponse
from django.utils.http import content_disposition_header
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from parcels.api import JurisdictionFileView
from valuation.api.filters import ParcelFilter
from valuation.api.serializers.areas import AreaSerializer, AreaSummarySerializer
from valuation.api.views.base import FilteredView, RunView
from valuation.services.map.tiles import is_tile, map_tile
from valuation.services.runs.figures import ParcelsWithFigures

TILE_TYPE, FILE_TYPE = "application/vnd.mapbox-vector-tile", "application/octet-stream"
EXTENSIONS = ["csv", "xlsx", "gpkg", "geojson"]


class Tile(RunView, JurisdictionFileView):
    @extend_schema(
        operation_id="tile",
        summary="A vector tile, with the layer `parcels` or, zoomed out, `cells`",
        tags=["map"],
        parameters=[
            OpenApiParameter("labels", bool, description="Adds `labels`: a point for each place.")
        ],
        responses={(200, TILE_TYPE): OpenApiTypes.BINARY},
    )
    def get(self, request: Request, slug: str, z: int, x: int, y: int) -> HttpResponse:
        if not is_tile(z, x, y):
            raise Http404("There is no such tile.")
        labels = request.query_params.get("labels") == "true"
        tile = map_tile(self.reader, z, x, y, with_labels=labels)
        return HttpResponse(tile, content_type=TILE_TYPE)


class AreaView(FilteredView):
    serializer_class = AreaSerializer
    throttle_scope = "costly"

    def inside(self) -> ParcelsWithFigures:
        from valuation.services.map.areas import check_cells_within, within

        area = AreaSerializer(data=self.request.data)
        area.is_valid(raise_exception=True)
        parcels, corners = self.filtered(), area.validated_data["corners"]
        if self.run and not ParcelFilter(self.request.query_params).form.has_changed():
            check_cells_within(self.run, corners)
        return within(parcels.filter(in_run=bool(self.run)), corners)


class AreaSummary(AreaView):
    @extend_schema(
        operation_id="area",
        summary="Counts and medians of the parcels whose centres lie in an area",
        tags=["map"],
        filters=True,
        request=AreaSerializer,
        responses=AreaSummarySerializer,
    )
    def post(self, request: Request, slug: str) -> Response:
        from valuation.services.map.areas import summarise_area

        return Response(self.about_run() | summarise_area(parcels=self.inside()))


class AreaExport(AreaView, JurisdictionFileView):
    @extend_schema(
        operation_id="area_export",
        summary="The parcels whose centres lie in an area, as a file",
        tags=["map"],
        filters=True,
        parameters=[OpenApiParameter("extension", location="path", enum=EXTENSIONS)],
        request=AreaSerializer,
        responses={(200, FILE_TYPE): OpenApiTypes.BINARY},
    )
    def post(self, request: Request, slug: str, extension: str) -> HttpResponse:
        from valuation.services.map.areas import export_parcels

        if extension not in EXTENSIONS:
            raise Http404(f"An area is exported as one of {', '.join(EXTENSIONS)}.")
        run = self.reader.required_run
        name = f"{slug}-run-{run.pk}-area.{extension}"
        content = export_parcels(
            run=run, parcels=self.inside(), name=name, actor=request.user, of="area"
        )
        headers = {"Content-Disposition": content_disposition_header(True, name)}
        return HttpResponse(content, content_type=FILE_TYPE, headers=headers)
