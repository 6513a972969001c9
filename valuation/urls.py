from django.urls import include, path

from valuation import views

urlpatterns = [
    path("", include("valuation.api.urls")),
    path("", views.home, name="home"),
    path("map/<slug:slug>/", views.map_page, name="map"),
]
