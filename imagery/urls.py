from django.urls import path

from imagery.views import PictureView

urlpatterns = [
    path(
        "api/v1/jurisdictions/<slug:slug>/pictures/<slug:digest>.jpg",
        PictureView.as_view(),
        name="picture",
    )
]
