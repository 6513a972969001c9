from django.urls import include, path
from drf_spectacular.views import SpectacularAPIView

from valuation.api import views as api

in_jurisdiction = [
    path("parcels/", api.ParcelList.as_view(), name="parcels"),
    path("parcels/<parcel:id>/estimate/", api.ParcelEstimate.as_view(), name="estimate"),
    path("parcels/<parcel:id>/drivers/", api.ParcelDrivers.as_view(), name="drivers"),
    path("parcels/<parcel:id>/comparables/", api.ParcelComparables.as_view(), name="comparables"),
    path("parcels/<parcel:id>/history/", api.ParcelHistory.as_view(), name="history"),
    path("parcels/<parcel:id>/", api.ParcelDetail.as_view(), name="parcel"),
    path("ratio-study/", api.RatioStudy.as_view(), name="ratio_study"),
    path("tiles/<int:z>/<int:x>/<int:y>.mvt", api.Tile.as_view(), name="tile"),
]
urlpatterns = [
    path("api/v1/schema/", SpectacularAPIView.as_view(), name="schema"),
    path("api/v1/jurisdictions/", api.JurisdictionList.as_view(), name="jurisdictions"),
    path("api/v1/jurisdictions/<slug:slug>/", include(in_jurisdiction)),
]
