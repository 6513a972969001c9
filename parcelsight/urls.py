from django.contrib import admin
from django.urls import include, path

admin.site.site_header = admin.site.site_title = "Parcelsight"
admin.site.index_title = "Stored records"
admin.site.enable_nav_sidebar = False

urlpatterns = [
    # The API's routes are the busiest. Imagery's lead, or a parcel's id would swallow "/photos".
    path("", include("imagery.urls")),
    path("", include("valuation.urls")),
    path("", include("parcels.urls")),
    path("", include("condition.urls")),
    path("", include("operations.urls")),
    path("admin/", admin.site.urls),
]
