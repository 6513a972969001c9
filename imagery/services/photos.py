"""Photos as rows, with the scenes that copies share, and their vectors."""

from collections.abc import Callable

import pandas as pd

from imagery.core.encoders import find_encoder
from imagery.core.scenes import find_scenes
from imagery.core.vectors import Pictures, as_vectors
from imagery.models import Kind, Vector
from imagery.services.encoding import encode_missing
from imagery.services.storing import add_fingerprints, current_views, file_reader
from parcels.models import Jurisdiction
from parcelsight.database.frames import read_frame


def load_photos(jurisdiction: Jurisdiction, parcels: list[int] | None = None) -> pd.DataFrame:
    """Their `parcel`, `picture`, `taken`, `grade` and `scene`, in the order of the parcels' ids."""
    add_fingerprints(jurisdiction=jurisdiction, parcels=parcels)
    photos = current_views(jurisdiction, Kind.PHOTO, parcels).order_by("parcel__account", "picture")
    shown = read_frame(photos, "parcel", "picture", "taken", "grade", "picture__fingerprint")
    shown["scene"] = find_scenes(shown["picture"], shown.pop("picture__fingerprint"))
    return shown


def with_vectors(jurisdiction: Jurisdiction, shown: pd.DataFrame, encoder: str) -> Pictures:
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


def photo_reader(jurisdiction: Jurisdiction, shown: pd.DataFrame) -> Callable[[str], bytes]:
    """Reads the files of the `shown` photos by their digests."""
    return file_reader(current_views(jurisdiction, Kind.PHOTO, _parcels(shown)))


def _parcels(shown: pd.DataFrame) -> list[int]:
    return shown["parcel"].unique().tolist()
