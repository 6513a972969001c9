"""Gives vectors to the stored pictures that lack one."""

from collections.abc import Sequence
from itertools import chain

import numpy as np
from django.db.models import Count, Exists, OuterRef, Q

from imagery.core.distributed_encoding import encode_stream
from imagery.core.encoders import Encoder, find_encoder
from imagery.core.vectors import STORED_TYPE
from imagery.core.weights import CONFIG, TUNED, WEIGHTS, Checkpoint
from imagery.models import Kind, Tile, Vector, ViewQuerySet
from imagery.services.storing import current_views, in_pages, pictures_of, read_file
from parcels.models import Jurisdiction
from parcelsight.errors import InputError
from parcelsight.progress import stage
from parcelsight.storage import stored_path
from parcelsight.summary import Summary

# A source that is fetched again may no longer cover a few parcels.
MAX_STRANDED = 0.05


def encode_missing(
    *,
    jurisdiction: Jurisdiction,
    kind: str,
    name: str,
    parcels: list[int] | None = None,
    scheduler: str | None = None,
    among: Q | None = None,
) -> Summary:
    encoder, among = find_encoder(name), among or Q()
    views = current_views(jurisdiction, kind, parcels).filter(among)
    unencoded = pictures_of(views.exclude(has_vector_of(encoder, "picture")))
    lacking = dict(unencoded.values_list("is_kept").annotate(Count("pk")))
    pictures = views.aggregate(count=Count("picture", distinct=True))["count"]
    summary: Summary = {"encoded": 0, "reused": pictures - sum(lacking.values())}
    if kind == Kind.AERIAL:
        chips = current_views(jurisdiction, kind).filter(among)
        summary["without_file"] = (False in lacking and _count_stranded(views, chips, name)) or None
    if not (count := lacking.get(True)):
        return summary
    _fetch_tuned_weights(encoder.checkpoint)
    with stage(f"Encoding with {name}", count) as advance:
        keys = chain.from_iterable(in_pages(unencoded.filter(is_kept=True)))
        for batch, vectors in encode_stream(encoder, keys, read_file, scheduler):
            # Each batch is committed, so an interrupted run resumes where it stopped.
            store_vectors(encoder=encoder, digests=[each.pk for each in batch], vectors=vectors)
            summary["encoded"] += len(batch)
            advance(len(batch))
    return summary | {"device": "cluster" if scheduler else encoder.device}


def store_vectors(*, encoder: Encoder, digests: Sequence[str], vectors: np.ndarray) -> None:
    stored = (
        Vector(picture_id=digest, encoder_version=encoder.version, values=values.tobytes())
        for digest, values in zip(digests, vectors.astype(STORED_TYPE), strict=True)
    )
    Vector.objects.bulk_create(stored, ignore_conflicts=True)


def has_vector_of(encoder: Encoder, picture_field: str) -> Q:
    vectors = Vector.objects.filter(encoder_version=encoder.version)
    return Q(Exists(vectors.filter(picture=OuterRef(picture_field))))


def _fetch_tuned_weights(checkpoint: Checkpoint) -> None:
    """The core reads weights from the home, so those in a bucket are copied there."""
    if checkpoint.place.startswith(TUNED):
        for file in (WEIGHTS, CONFIG):
            stored_path(f"{checkpoint.place}/{file}")


def _count_stranded(asked: ViewQuerySet, every: ViewQuerySet, name: str) -> int:
    """Of the asked chips. It is an error if they are many, and the jurisdiction's too."""
    count = _stranded(asked, name).count()
    if count > MAX_STRANDED * asked.of_active_parcels().count():
        in_all = _stranded(every, name).count()
        if in_all > MAX_STRANDED * every.of_active_parcels().count():
            raise InputError(
                f"{in_all:,} chips were fetched with --vectors-only, so there are no files for "
                f"{name} to encode. Repeat that fetch_tiles command with --encoder {name}, or keep "
                "to the encoder that it used."
            )
    return count


def _stranded(chips: ViewQuerySet, name: str) -> ViewQuerySet:
    """Those that have neither a file nor this encoder's vector, nor another in their place."""
    usable = Q(picture__is_kept=True) | has_vector_of(find_encoder(name), "picture")
    others = Tile.objects.filter(
        usable, parcel=OuterRef("parcel"), ground_metres=OuterRef("ground_metres")
    )
    return chips.of_active_parcels().filter(~usable, ~Exists(others), picture__is_kept=False)
