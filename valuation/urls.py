from django.urls import include, path

from valuation.pages.home import home
from valuation.pages.map import map_page

urlpatterns = [
    path("", include("valuation.api.urls")),
    path("map/<slug:slug>/", map_page, name="map"),
    path("", home, name="home"),
    path("j/<slug:slug>/", include("valuation.pages.urls")),
]
