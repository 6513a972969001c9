from django.urls import include, path

from imagery import views
from imagery.pages import add_photos

in_jurisdiction = [
    path("pictures/<slug:digest>.jpg", views.PictureView.as_view(), name="picture"),
    path("parcels/<parcel:id>/photos/", views.PhotoUpload.as_view(), name="photo_upload"),
    path(
        "orthophoto/<int:z>/<int:x>/<int:y>.webp",
        views.OrthophotoTile.as_view(),
        name="orthophoto_tile",
    ),
]
urlpatterns = [
    path("j/<slug:slug>/photos/add/", add_photos, name="add_photos"),
    path("api/v1/jurisdictions/<slug:slug>/", include(in_jurisdiction)),
]
