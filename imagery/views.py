"""The API's routes for pictures: seeing one, adding one, and the orthophoto under the map."""

from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import reverse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiResponse, extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.exceptions import APIException
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from imagery.models import VIEWS, FrozenPicture, Picture
from imagery.services.backgrounds import background_of, background_tile
from parcels.api import JurisdictionFileView, UploadView
from parcelsight.errors import InputError

LONGEST_SIDE = 1280
DEEPEST_ZOOM = 24
_CACHED = {"Cache-Control": "private, max-age=3600"}


@extend_schema_field(OpenApiTypes.BINARY)
class UploadField(serializers.FileField):
    """The schema would otherwise describe a file by its address."""


class NewPhotoSerializer(serializers.Serializer):
    file = UploadField(help_text="JPEG, HEIC, PNG, WebP, AVIF, TIFF or BMP, to 100 MB.")
    taken = serializers.DateField(required=False, help_text="Without it, the camera's date holds.")


class StoredPhotoSerializer(serializers.Serializer):
    url = serializers.CharField()
    taken = serializers.DateField(allow_null=True)


class ImageryUnavailable(APIException):
    status_code = 502


class PictureView(JurisdictionFileView):
    @extend_schema(
        operation_id="picture",
        summary="A photo or aerial chip, upright and without EXIF",
        tags=["pictures"],
        responses={(200, "image/jpeg"): OpenApiTypes.BINARY},
    )
    def get(self, request: Request, slug: str, digest: str) -> HttpResponse:
        from imagery.core.pictures import open_within, to_jpeg
        from imagery.services.storing import read_file

        shows = {"picture": digest, "parcel__jurisdiction": self.jurisdiction}
        frozen = FrozenPicture.objects.filter(jurisdiction=self.jurisdiction, picture=digest)
        views = [model.objects.filter(**shows) for model in VIEWS.values()]
        if not any(rows.exists() for rows in (*views, frozen)):
            raise Http404("There is no such picture.")
        picture = Picture.objects.get(pk=digest)
        if not picture.is_kept:
            raise Http404("Only the vector of this chip was kept.")
        image = open_within(read_file(picture), LONGEST_SIDE, LONGEST_SIDE // 2)
        return HttpResponse(to_jpeg(image), content_type="image/jpeg", headers=_CACHED)


class PhotoUpload(UploadView):
    parser_classes = [MultiPartParser]

    @extend_schema(
        operation_id="photo_upload",
        summary="Add a photo of a parcel",
        tags=["pictures"],
        request=NewPhotoSerializer,
        responses={
            201: OpenApiResponse(StoredPhotoSerializer, "It is new."),
            200: OpenApiResponse(StoredPhotoSerializer, "The parcel had it already."),
        },
    )
    def post(self, request: Request, slug: str, id: str) -> Response:
        from imagery.services.uploads import add_photo

        parcel = get_object_or_404(self.jurisdiction.parcels, account=id)
        given = NewPhotoSerializer(data=request.data)
        given.is_valid(raise_exception=True)
        photo, is_new = add_photo(parcel=parcel, actor=request.user, **given.validated_data)
        stored = {"url": reverse("picture", args=[slug, photo.picture_id]), "taken": photo.taken}
        return Response(StoredPhotoSerializer(stored).data, 201 if is_new else 200)


class OrthophotoTile(JurisdictionFileView):
    @extend_schema(
        operation_id="orthophoto_tile",
        summary="A tile of the office's orthophoto, 256 pixels wide",
        tags=["map"],
        responses={
            (200, "image/webp"): OpenApiTypes.BINARY,
            204: OpenApiResponse(description="There is no imagery here, or at this zoom."),
            (502, "application/json"): OpenApiResponse(
                OpenApiTypes.OBJECT, "Its files or its service cannot be read."
            ),
        },
    )
    def get(self, request: Request, slug: str, z: int, x: int, y: int) -> HttpResponse:
        background = background_of(self.jurisdiction)
        if background is None or z > DEEPEST_ZOOM or max(x, y) >= 2**z:
            raise Http404("There is no such tile.")
        try:
            tile = background_tile(background, z, x, y)
        except InputError as error:
            raise ImageryUnavailable(str(error)) from error
        return HttpResponse(tile or b"", "image/webp", 200 if tile else 204, headers=_CACHED)
