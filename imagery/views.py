"""Serves pictures to those who may see their parcels."""

from django.http import Http404, HttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request

from imagery.models import VIEWS, Picture
from parcels.api import JurisdictionFileView

LONGEST_SIDE = 1280


class PictureView(JurisdictionFileView):
    @extend_schema(
        operation_id="picture",
        summary="A photo or aerial chip, upright and without EXIF",
        responses={(200, "image/jpeg"): OpenApiTypes.BINARY},
    )
    def get(self, request: Request, slug: str, digest: str) -> HttpResponse:
        from imagery.core.pictures import open_rgb, to_jpeg
        from imagery.services.storing import read_file

        shows = {"picture": digest, "parcel__jurisdiction": self.jurisdiction}
        if not any(model.objects.filter(**shows).exists() for model in VIEWS.values()):
            raise Http404("There is no such picture.")
        image = open_rgb(read_file(Picture.objects.get(pk=digest)), LONGEST_SIDE // 2)
        image.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
        headers = {"Cache-Control": "private, max-age=3600"}
        return HttpResponse(to_jpeg(image), content_type="image/jpeg", headers=headers)
