from django.urls import include, path

from valuation.home import home

urlpatterns = [
    path("", include("valuation.api.urls")),
    path("", include("valuation.map.urls")),
    path("", home, name="home"),
]
