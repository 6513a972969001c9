from django.contrib import admin
from django.urls import include, path
from drf_spectacular.views import SpectacularAPIView

admin.site.site_header = admin.site.site_title = "Parcelsight"
admin.site.index_title = "Records"
admin.site.site_url = None

urlpatterns = [
    path("admin/", admin.site.urls),
    path("api/v1/schema/", SpectacularAPIView.as_view(), name="schema"),
    path("", include("imagery.urls")),
    path("", include("valuation.urls")),
]
