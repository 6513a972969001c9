"""Encodes what is not yet encoded, and loads stored vectors."""

import numpy as np
from django.db.models import Exists, OuterRef

from imagery.core.encoders import DEFAULT_ENCODERS, find_encoder, settle_encoder
from imagery.core.scenes import find_scenes
from imagery.core.vectors import STORED_TYPE, Pictures
from imagery.models import VIEWS, EncoderChoice, Kind, Picture, Vector
from imagery.services.storing import add_fingerprints, read_file
from parcels.models import Jurisdiction
from parcelsight.database.frames import read_frame
from parcelsight.errors import NotEnoughDataError
from parcelsight.progress import stage
from parcelsight.summary import Summary

DEFAULT = "default"


def chosen_encoder(jurisdiction: Jurisdiction, kind: str) -> str:
    choice = EncoderChoice.objects.filter(jurisdiction=jurisdiction, kind=kind).first()
    return choice.encoder if choice else settle_encoder(DEFAULT_ENCODERS[kind])


def has_pictures(jurisdiction: Jurisdiction, kind: str) -> bool:
    return VIEWS[kind].objects.filter(parcel__jurisdiction=jurisdiction).exists()


def extract_features(
    *, jurisdiction: Jurisdiction, encoder: str | None = None, only: str | None = None
) -> Summary:
    """A named encoder stays the jurisdiction's choice, so that training uses its vectors."""
    if encoder not in (None, DEFAULT):
        encoder = settle_encoder(encoder or "")
    kinds = [
        kind for kind in Kind.values if only in (None, kind) and has_pictures(jurisdiction, kind)
    ]
    if not kinds:
        raise NotEnoughDataError(
            "There are no pictures. Add them with import_photos, import_tiles or fetch_tiles."
        )
    summary: Summary = {"jurisdiction": jurisdiction.slug, "encoded": 0, "reused": 0}
    for kind in kinds:
        name = (
            settle_encoder(DEFAULT_ENCODERS[kind])
            if encoder == DEFAULT
            else encoder or chosen_encoder(jurisdiction, kind)
        )
        summary[kind] = {"encoder": name, **_encode_missing(jurisdiction, kind, name)}
        for count in ("encoded", "reused"):
            summary[count] += summary[kind][count]
        if encoder:
            EncoderChoice.objects.update_or_create(
                jurisdiction=jurisdiction, kind=kind, defaults={"encoder": name}
            )
    return summary


def load_pictures(jurisdiction: Jurisdiction, kind: str, encoder: str) -> Pictures | None:
    """Every picture of one kind with its vector, encoded now if it has none."""
    _encode_missing(jurisdiction, kind, encoder)
    views = VIEWS[kind].objects.filter(
        parcel__jurisdiction=jurisdiction,
        picture__vectors__encoder_version=find_encoder(encoder).version,
    )
    fields = ["parcel", "picture", "taken"]
    if kind == Kind.PHOTO:
        add_fingerprints(jurisdiction=jurisdiction)
        fields += ["grade", "picture__fingerprint"]
    shown = read_frame(
        views.order_by("parcel__account", "picture"), *fields, "picture__vectors__values"
    )
    if shown.empty:
        return None
    if kind == Kind.PHOTO:
        shown["scene"] = find_scenes(shown["picture"], shown.pop("picture__fingerprint"))
    vectors = np.frombuffer(b"".join(shown.pop("picture__vectors__values")), STORED_TYPE)
    return Pictures(shown, vectors.reshape(len(shown), -1))


def _encode_missing(jurisdiction: Jurisdiction, kind: str, name: str) -> Summary:
    encoder = find_encoder(name)
    views = VIEWS[kind].objects.filter(parcel__jurisdiction=jurisdiction)
    pictures = Picture.objects.filter(Exists(views.filter(picture=OuterRef("pk"))))
    done = Vector.objects.filter(picture=OuterRef("pk"), encoder_version=encoder.version)
    missing = list(pictures.exclude(Exists(done)).order_by("pk"))
    summary: Summary = {"encoded": len(missing), "reused": pictures.count() - len(missing)}
    if not missing:
        return summary
    with stage(f"Encoding with {name}", len(missing)) as advance:
        # Loading torch takes seconds, which a run with nothing to encode need not wait.
        from imagery.core.encoding import encode_pictures

        for batch, vectors in encode_pictures(encoder, missing, read_file):
            stored = (
                Vector(picture=picture, encoder_version=encoder.version, values=values.tobytes())
                for picture, values in zip(batch, vectors.astype(STORED_TYPE), strict=True)
            )
            # Each batch is committed, so an interrupted run resumes where it stopped.
            Vector.objects.bulk_create(stored, ignore_conflicts=True)
            advance(len(batch))
    return summary | {"device": encoder.device}
