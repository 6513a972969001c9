from django.urls import URLPattern, URLResolver, include, path
from drf_spectacular.views import SpectacularAPIView

from valuation.api.views import docs, drawing, explanations, features, ogc, parcels, runs

# The standard writes these without a closing slash.
for_gis = [
    path("", ogc.Landing.as_view(), name="ogc"),
    path("conformance", ogc.Conformance.as_view(), name="ogc_conformance"),
    path("collections", ogc.Collections.as_view(), name="ogc_collections"),
    path("collections/<slug:collection>", ogc.Collection.as_view(), name="ogc_collection"),
    path("collections/<slug:collection>/schema", ogc.Fields.as_view(), name="ogc_fields"),
    path(
        "collections/<slug:collection>/feature-schema",
        ogc.FeatureFields.as_view(),
        name="ogc_feature_fields",
    ),
    path("collections/<slug:collection>/items", ogc.Items.as_view(), name="ogc_items"),
    path("collections/<slug:collection>/items/<parcel:id>", ogc.Item.as_view(), name="ogc_item"),
]
in_jurisdiction: list[URLPattern | URLResolver] = [
    path("parcels/", parcels.ParcelList.as_view(), name="parcels"),
    path("parcels.geojson", features.ParcelFeatures.as_view(), name="parcels_geojson"),
    path("parcels/<parcel:id>/estimate/", parcels.ParcelEstimate.as_view(), name="estimate"),
    path("parcels/<parcel:id>/drivers/", explanations.ParcelDrivers.as_view(), name="drivers"),
    path(
        "parcels/<parcel:id>/comparables/",
        explanations.ParcelComparables.as_view(),
        name="comparables",
    ),
    path("parcels/<parcel:id>/history/", explanations.ParcelHistory.as_view(), name="history"),
    path("parcels/<parcel:id>/what-if/", explanations.WhatIf.as_view(), name="what_if"),
    path("parcels/<parcel:id>/", parcels.ParcelDetail.as_view(), name="parcel"),
    path("lookup/", parcels.Lookup.as_view(), name="lookup"),
    path("runs/", runs.RunList.as_view(), name="api_runs"),
    path("ratio-study/", runs.RatioStudy.as_view(), name="ratio_study"),
    path("area/", drawing.AreaSummary.as_view(), name="area"),
    path("area.<slug:extension>", drawing.AreaExport.as_view(), name="area_export"),
    path("tiles/<int:z>/<int:x>/<int:y>.mvt", drawing.Tile.as_view(), name="tile"),
    path("ogc/", include(for_gis)),
]
urlpatterns = [
    path("api/v1/schema/", SpectacularAPIView.as_view(), name="schema"),
    path("api/v1/docs/", docs.Docs.as_view(), name="api_docs"),
    path("api/v1/jurisdictions/", runs.JurisdictionList.as_view(), name="jurisdictions"),
    path("api/v1/jurisdictions/<slug:slug>/", include(in_jurisdiction)),
]
