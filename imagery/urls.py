from django.urls import path

from imagery.pages import add_photos
from imagery.views import PictureView

urlpatterns = [
    path("j/<slug:slug>/photos/add/", add_photos, name="add_photos"),
    path(
        "api/v1/jurisdictions/<slug:slug>/pictures/<slug:digest>.jpg",
        PictureView.as_view(),
        name="picture",
    ),
]
