"""Which encoder a jurisdiction uses, and its pictures' vectors."""

from typing import Any

import numpy as np
from django.db.models import Q, QuerySet
from django.db.models.functions import Coalesce, Round
from django.db.models.lookups import Range

from imagery.core.aerial.layout import layout_of, parts_of, pin, unpin, widths_in
from imagery.core.encoders import DEFAULT_ENCODERS, find_encoder, settle_encoder
from imagery.core.scenes import find_scenes
from imagery.core.vectors import Pictures, as_vectors
from imagery.models import EncoderChoice, Kind
from imagery.services.encoding import encode_missing
from imagery.services.storing import add_fingerprints, current_views
from parcels.models import Jurisdiction
from parcelsight.database.frames import read_frame
from parcelsight.errors import NotEnoughDataError
from parcelsight.summary import Summary

DEFAULT = "default"
TYPICAL_SAMPLE = 256
_VALUES = "picture__vectors__values"
_WIDTH = Coalesce(Round("ground_metres", 1), 0.0)
_FIELDS = {Kind.PHOTO: ["grade", "picture__fingerprint"], Kind.AERIAL: ["ground_metres"]}


def chosen_encoder(jurisdiction: Jurisdiction, kind: str) -> str:
    choice = EncoderChoice.objects.filter(jurisdiction=jurisdiction, kind=kind).first()
    return choice.encoder if choice else settle_encoder(DEFAULT_ENCODERS[kind])


def meant_encoder(jurisdiction: Jurisdiction, kind: str, asked: str | None) -> str:
    """What a command's --encoder means, or its absence."""
    if not asked:
        return chosen_encoder(jurisdiction, kind)
    return settle_encoder(DEFAULT_ENCODERS[kind] if asked == DEFAULT else asked)


def remember_encoder(*, jurisdiction: Jurisdiction, kind: str, name: str) -> None:
    EncoderChoice.objects.update_or_create(
        jurisdiction=jurisdiction, kind=kind, defaults={"encoder": name}
    )


def pinned_encoder(jurisdiction: Jurisdiction, kind: str, name: str) -> str:
    """The name for a model to store, so that scales which are added later do not reach it."""
    return pin(name, _current_layout(jurisdiction)) if kind == Kind.AERIAL else name


def has_pictures(jurisdiction: Jurisdiction, kind: str) -> bool:
    return current_views(jurisdiction, kind).exists()


def extract_features(
    *,
    jurisdiction: Jurisdiction,
    encoder: str | None = None,
    only: str | None = None,
    scheduler: str | None = None,
) -> Summary:
    """A named encoder stays the jurisdiction's choice, so that training uses its vectors."""
    names = {
        kind: meant_encoder(jurisdiction, kind, encoder)
        for kind in Kind.values
        if only in (None, kind) and has_pictures(jurisdiction, kind)
    }
    if not names:
        raise NotEnoughDataError(
            "There are no pictures. Add them with import_photos, import_tiles or fetch_tiles."
        )
    summary: Summary = {"jurisdiction": jurisdiction.slug, "encoded": 0, "reused": 0}
    for kind, name in names.items():
        done = encode_missing(jurisdiction=jurisdiction, kind=kind, name=name, scheduler=scheduler)
        summary[kind] = {"encoder": name, **done}
        for count in ("encoded", "reused"):
            summary[count] += done[count]
        if encoder:
            remember_encoder(jurisdiction=jurisdiction, kind=kind, name=name)
    return summary


def load_pictures(
    jurisdiction: Jurisdiction, kind: str, encoder: str, parcels: list[int] | None = None
) -> Pictures | None:
    """Every picture of one kind, or those of some parcels, encoded now where they are not.

    A pinned name gives the chips of its own scales only, and none if one of those is absent.
    """
    name, layout = unpin(encoder)
    among = _of_widths([each for part in widths_in(layout) for each in part]) if layout else None
    encode_missing(jurisdiction=jurisdiction, kind=kind, name=name, parcels=parcels, among=among)
    if kind == Kind.PHOTO:
        add_fingerprints(jurisdiction=jurisdiction, parcels=parcels)
    is_encoded = Q(picture__vectors__encoder_version=find_encoder(name).version)
    views = current_views(jurisdiction, kind, parcels).filter(is_encoded)
    fields = ["parcel", "picture", "taken", *_FIELDS[Kind(kind)], _VALUES]
    shown, typical = read_frame(views.order_by("parcel__account", "picture"), *fields), None
    if shown.empty:
        return None
    if kind == Kind.PHOTO:
        shown["scene"] = find_scenes(shown["picture"], shown.pop("picture__fingerprint"))
    else:
        layout = layout or _current_layout(jurisdiction)
        shown["scale"] = parts_of(shown.pop("ground_metres"), layout)
        shown = shown.dropna(subset="scale").reset_index(drop=True)
        tiles = current_views(jurisdiction, kind).filter(is_encoded)
        if shown.empty or (typical := _typical_vectors(tiles, layout)) is None:
            return None
    return Pictures(shown, as_vectors(shown.pop(_VALUES)), typical)


def _current_layout(jurisdiction: Jurisdiction) -> str:
    widths = current_views(jurisdiction, Kind.AERIAL).annotate(width=_WIDTH)
    return layout_of(widths.values_list("width", flat=True).distinct())


def _typical_vectors(tiles: QuerySet[Any], layout: str) -> np.ndarray | None:
    """From a fixed sample, so that a parcel's row is the same whichever others are loaded."""
    means = []
    for ranges in widths_in(layout):
        sample = tiles.filter(_of_widths(ranges)).order_by("picture")[:TYPICAL_SAMPLE]
        if (values := read_frame(sample, _VALUES)[_VALUES]).empty:
            return None
        means.append(as_vectors(values).mean(axis=0, dtype="float32"))
    return np.array(means)


def _of_widths(ranges: list[tuple[float, float]]) -> Q:
    return Q(*(Range(_WIDTH, each) for each in ranges), _connector=Q.OR)
