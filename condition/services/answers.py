"""Keeps what a person says of a photo."""

from datetime import date

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Count, Q

from condition.models import Dismissal
from imagery.core.visits import ONE_VISIT
from imagery.models import Photo
from parcels.core.roles import CONDITIONS
from parcels.models import Jurisdiction, Parcel, Topic
from parcels.services.audit import record
from parcelsight.errors import InputError

NO_BUILDING = "X"


def grade_counts(jurisdiction: Jurisdiction) -> dict[str, int]:
    """Only answered photos are counted, as they are few among a county's."""
    photos = Photo.objects.current().filter(parcel__jurisdiction=jurisdiction)
    graded = photos.filter(grade__in=CONDITIONS).values_list("grade").annotate(Count("pk"))
    dismissed = photos.filter(grade="", dismissal__isnull=False).count()
    counts = dict.fromkeys(CONDITIONS, 0) | dict(graded) | {NO_BUILDING: dismissed}
    return counts | {"has_photos": photos.exists()}


@transaction.atomic
def grade_photo(*, photo: Photo, grade: str, user: User, replaces: bool = False) -> None:
    """`grade` is a letter, NO_BUILDING, or empty to take an earlier answer back.

    Someone else's answer stands, unless the user has seen it and `replaces` it.
    """
    deeds = {letter: f"Graded {photo} as {letter}." for letter in CONDITIONS} | {
        NO_BUILDING: f"Found no gradable building in {photo}.",
        "": f"Took back the grade of {photo}.",
    }
    if grade not in deeds:
        raise InputError(f"A grade is {', '.join(CONDITIONS)} or {NO_BUILDING}.")
    photo = Photo.objects.select_for_update().get(pk=photo.pk)
    if photo.graded_by not in (None, user) and not replaces:
        raise InputError(f"{photo.graded_by} has graded it meanwhile, and that grade stands.")
    parcel = photo.parcel
    # Other parcels that show this picture follow, unless someone else has graded theirs.
    shared = Photo.objects.filter(
        Q(pk=photo.pk) | Q(grade="", graded_by=None) | Q(graded_by=user),
        picture=photo.picture_id,
        parcel__jurisdiction=parcel.jurisdiction_id,
    )
    Dismissal.objects.filter(photo__in=shared).delete()
    if grade == NO_BUILDING:
        Dismissal.objects.bulk_create(Dismissal(photo=each, author=user) for each in shared)
    letter = grade if grade in CONDITIONS else ""
    shared.update(grade=letter, graded_by=user if grade else None, is_finding=False)
    record(parcel.jurisdiction, user, Topic.PICTURES, deeds[grade], parcel)
    parcel.jurisdiction.revise()


def teach_finding(*, parcel: Parcel, condition: str, user: User) -> None:
    """Grades the past year's photos of a building as a field check found it."""
    recent = parcel.photos.current().filter(taken__gt=date.today() - ONE_VISIT)
    unanswered = recent.filter(Q(grade="", graded_by=None) | Q(is_finding=True))
    gradable = unanswered.exclude(readings__refusal__gt="")
    gradable.update(grade=condition, graded_by=user, is_finding=True)
