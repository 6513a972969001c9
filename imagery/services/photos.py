"""Loads photos as rows, with their groups of near-duplicates and their vectors."""

from collections.abc import Callable

from imagery.core.encoders import find_encoder
from imagery.core.frames import PictureFrame
from imagery.core.near_duplicates import group_near_duplicates
from imagery.core.vectors import Pictures, as_vectors
from imagery.models import Kind, Vector
from imagery.services.encoding import encode_missing
from imagery.services.storing import current_views, file_reader
from parcels.models import Jurisdiction
from parcelsight.database.frames import read_frame


def load_photos(jurisdiction: Jurisdiction, parcels: list[int] | None = None) -> PictureFrame:
    """The photos of a jurisdiction or of some parcels, in the order of the parcels' ids."""
    photos = current_views(jurisdiction, Kind.PHOTO, parcels).order_by("parcel__account", "picture")
    shown = read_frame(photos, "parcel", "picture", "taken", "grade", "picture__fingerprint")
    shown["duplicate_group"] = group_near_duplicates(
        shown["picture"], shown.pop("picture__fingerprint")
    )
    return shown


def with_vectors(jurisdiction: Jurisdiction, shown: PictureFrame, encoder: str) -> Pictures:
    """The `shown` photos, encoded now where they are not."""
    encode_missing(
        jurisdiction=jurisdiction, kind=Kind.PHOTO, name=encoder, parcels=_parcels(shown)
    )
    vectors = Vector.objects.filter(
        picture__in=shown["picture"].unique().tolist(),
        encoder_version=find_encoder(encoder).version,
    )
    stored = read_frame(vectors, "picture", "values").set_index("picture")["values"]
    return Pictures(shown, as_vectors(stored[shown["picture"]]))


def photo_reader(jurisdiction: Jurisdiction, shown: PictureFrame) -> Callable[[str], bytes]:
    """Reads the files of the `shown` photos by their digests."""
    return file_reader(current_views(jurisdiction, Kind.PHOTO, _parcels(shown)))


def _parcels(shown: PictureFrame) -> list[int]:
    return shown["parcel"].unique().tolist()
