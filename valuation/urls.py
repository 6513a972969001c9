from django.urls import include, path

from valuation.pages.home import home

urlpatterns = [
    path("", include("valuation.api.urls")),
    path("", include("valuation.map.urls")),
    path("", home, name="home"),
    path("j/<slug:slug>/", include("valuation.pages.urls")),
]
