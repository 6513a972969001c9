from django.urls import path

from valuation.map import views

urlpatterns = [path("map/<slug:slug>/", views.map_page, name="map")]
