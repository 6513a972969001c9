"""Which encoder a jurisdiction uses, and its pictures' vectors."""

import numpy as np
from django.db.models import OuterRef, Q, Subquery
from django.db.models.functions import Coalesce, Round
from django.db.models.lookups import Range

from imagery.core.aerial.layout import layout_of, parts_of, pin, unpin, widths_in
from imagery.core.encoders import DEFAULT_ENCODERS, find_encoder, settle_encoder
from imagery.core.frames import PictureFrame
from imagery.core.vectors import Pictures, as_vectors
from imagery.models import EncoderChoice, Kind, Vector
from imagery.services.encoding import encode_missing, has_vector_of
from imagery.services.photos import load_photos, with_vectors
from imagery.services.storing import current_views
from parcels.models import Jurisdiction
from parcelsight.database.frames import read_frame
from parcelsight.errors import NotEnoughDataError
from parcelsight.summary import Summary

DEFAULT = "default"
TYPICAL_SAMPLE = 256
_WIDTH = Coalesce(Round("ground_metres", 1), 0.0)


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
    if parcels == []:
        return None
    if kind == Kind.PHOTO:
        shown = load_photos(jurisdiction, parcels)
        return with_vectors(jurisdiction, shown, encoder) if len(shown) else None
    name, layout = unpin(encoder)
    layout = layout or _current_layout(jurisdiction)
    if not layout:
        return None
    among = _of_widths([each for part in widths_in(layout) for each in part])
    shown = _read_chips(jurisdiction, name, among, parcels)
    if shown["values"].isna().any():
        encode_missing(
            jurisdiction=jurisdiction, kind=kind, name=name, parcels=parcels, among=among
        )
        shown = _read_chips(jurisdiction, name, among, parcels)
    shown["scale"] = parts_of(shown.pop("ground_metres"), layout)
    shown = shown.dropna(subset=["scale", "values"]).reset_index(drop=True)
    if shown.empty or (typical := typical_chips(jurisdiction, pin(name, layout))) is None:
        return None
    return Pictures(shown, as_vectors(shown.pop("values")), typical)


def typical_chips(jurisdiction: Jurisdiction, encoder: str) -> np.ndarray | None:
    """What stands in for each scale that a parcel lacks. With one scale, nothing does.

    They come from a fixed sample, so that a parcel's row is the same whichever others are loaded.
    """
    name, layout = unpin(encoder)
    parts = widths_in(layout or _current_layout(jurisdiction) or "0")
    if len(parts) == 1:
        return np.empty(0)
    means = []
    for among in map(_of_widths, parts):
        tiles = current_views(jurisdiction, Kind.AERIAL).filter(among).order_by("picture")
        usable = tiles.filter(
            Q(picture__is_kept=True) | has_vector_of(find_encoder(name), "picture")
        )
        if not (sample := list(usable.values_list("parcel", flat=True)[:TYPICAL_SAMPLE])):
            return None
        encode_missing(
            jurisdiction=jurisdiction, kind=Kind.AERIAL, name=name, parcels=sample, among=among
        )
        chips = _read_chips(jurisdiction, name, among, sample).dropna(subset="values")
        values = chips.sort_values("picture")["values"].head(TYPICAL_SAMPLE)
        means.append(as_vectors(values).mean(axis=0, dtype="float32"))
    return np.array(means)


def parcels_awaiting_chips(jurisdiction: Jurisdiction, encoder: str, among: list[int]) -> list[int]:
    """Those with a chip that has neither a file nor this encoder's vector."""
    tiles = current_views(jurisdiction, Kind.AERIAL, among).filter(picture__is_kept=False)
    lacking = tiles.exclude(has_vector_of(find_encoder(unpin(encoder)[0]), "picture"))
    return list(lacking.values_list("parcel", flat=True))


def _read_chips(
    jurisdiction: Jurisdiction, name: str, among: Q, parcels: list[int] | None
) -> PictureFrame:
    vectors = Vector.objects.filter(encoder_version=find_encoder(name).version)
    values = Subquery(vectors.filter(picture=OuterRef("picture")).values("values"))
    tiles = current_views(jurisdiction, Kind.AERIAL, parcels).filter(among)
    fields = ("parcel", "picture", "taken", "ground_metres")
    return read_frame(tiles.order_by("parcel__account", "picture"), *fields, values=values)


def _current_layout(jurisdiction: Jurisdiction) -> str:
    widths = current_views(jurisdiction, Kind.AERIAL).annotate(width=_WIDTH)
    return layout_of(widths.values_list("width", flat=True).distinct())


def _of_widths(ranges: list[tuple[float, float]]) -> Q:
    return Q(*(Range(_WIDTH, each) for each in ranges), _connector=Q.OR)
