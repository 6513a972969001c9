"""Offers photos to a person for grading."""

from datetime import timedelta

from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.utils import timezone

from condition.core.outlier_filter import OutlierFilter
from condition.core.questions import OFFERED_AT_ONCE, most_informative
from condition.core.study import Study
from condition.models import Offer
from imagery.core.encoders import DEFAULT_ENCODERS, variants_of
from imagery.core.vectors import Pictures, as_vectors
from imagery.models import Kind, Photo
from imagery.services.encoding import has_vector_of
from parcels.models import Jurisdiction
from parcelsight.database.frames import read_frame
from parcelsight.database.keys import key_list

# Pictures are named by hashes, so the first in that order are a random sample.
MAX_CANDIDATES, MAX_GRADED = 2000, 2000
HELD = timedelta(minutes=15)


def next_photos(
    jurisdiction: Jurisdiction, passed: list[int], user: User
) -> tuple[list[Photo], bool]:
    """Ungraded photos that nobody else is offered, and whether they are the most informative.

    That needs them encoded.
    """
    Offer.objects.filter(expires__lt=timezone.now()).delete()
    others = Offer.objects.exclude(user=user).values("picture")
    while True:
        chosen, is_ordered = _choose(jurisdiction, passed, others)
        until = timezone.now() + HELD
        offers = [Offer(picture_id=each.picture_id, user=user, expires=until) for each in chosen]
        Offer.objects.bulk_create(sorted(offers, key=str), ignore_conflicts=True)
        # Another analyst may have asked at the same moment.
        taken = set(others.values_list("picture", flat=True))
        if (own := [each for each in chosen if each.picture_id not in taken]) or not chosen:
            return own, is_ordered


def _choose(
    jurisdiction: Jurisdiction, passed: list[int], taken: QuerySet
) -> tuple[list[Photo], bool]:
    photos = Photo.objects.current().filter(parcel__jurisdiction=jurisdiction)
    skipped = photos.filter(pk__in=passed).values("picture")
    ungraded = (
        photos.filter(grade="", dismissal=None)
        .exclude(picture__in=skipped)
        .exclude(picture__in=taken)
    )
    # The units of a block share a picture, which is offered and answered once.
    ungraded = ungraded.order_by("picture", "pk").distinct("picture")
    sample = list(ungraded.values_list("pk", flat=True)[:MAX_CANDIDATES])
    version, candidates = _encoded(sample)
    if candidates:
        graded = (
            photos.exclude(grade="")
            .order_by("picture")
            .distinct("picture")
            .values_list("pk", flat=True)
        )
        keys = _informative([*candidates, *graded[:MAX_GRADED]], version)
    else:
        keys = sample[:OFFERED_AT_ONCE]
    found = photos.select_related("parcel").defer("parcel__geometry").in_bulk(keys)
    return [found[key] for key in keys], bool(candidates)


def _encoded(keys: list[int]) -> tuple[str, list[int]]:
    """The version that has vectors of most of these photos, and the photos that it has."""
    photos = Photo.objects.filter(pk__in=key_list(keys)).values_list("pk", flat=True)
    found = {
        encoder.version: list(photos.filter(has_vector_of(encoder, "picture")))
        for encoder in variants_of(DEFAULT_ENCODERS[Kind.PHOTO])
    }
    return max(found.items(), key=lambda version: len(version[1]))


def _informative(keys: list[int], version: str) -> list[int]:
    photos: QuerySet[Photo] = Photo.objects.filter(
        pk__in=key_list(keys), picture__vectors__encoder_version=version
    )
    fields = ["id", "parcel", "picture", "grade", "picture__vectors__values"]
    shown = read_frame(photos.order_by("picture", "pk"), *fields)
    stored = as_vectors(shown.pop(fields[-1]))
    is_open = shown["grade"].isna().to_numpy()
    is_gradable = OutlierFilter.from_text().eased_for(stored[~is_open]).excess(stored) <= 0
    # Refused photos come last, as a grade from them would teach little.
    if (is_open & is_gradable).any():
        is_open = is_open & is_gradable
    picked = most_informative(Study.of(Pictures(shown, stored), 0), is_open, OFFERED_AT_ONCE)
    return shown["id"].iloc[picked].tolist()
