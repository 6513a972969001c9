"""What an analyst does to one photo. Each outlasts imports, and can be taken back."""

from datetime import date

from imagery.models import Photo
from parcels.models import Parcel, Topic
from parcels.services.audit import Actor, record
from parcels.services.jurisdictions import writing
from parcelsight.errors import InputError


def remove_photo(*, photo: Photo, actor: Actor) -> None:
    """Its record stays, so that the next import of its folder does not bring it back."""
    _change(photo, actor, f"Removed the photo {photo}.", set_aside=Photo.SetAside.REMOVED)


def restore_photo(*, photo: Photo, actor: Actor) -> None:
    if photo.taken and photo.taken > date.today():
        raise InputError("The date of the photo lies in the future. Correct it first.")
    is_vouched_for = photo.is_vouched_for or photo.set_aside == Photo.SetAside.STOCK
    text = f"Restored the photo {photo}."
    _change(photo, actor, text, set_aside="", is_vouched_for=is_vouched_for)


def redate_photo(*, photo: Photo, taken: date | None, actor: Actor) -> None:
    if taken and taken > date.today():
        raise InputError("The date of the photo lies in the future.")
    text = (
        f"Changed the date of the photo {photo} from {photo.taken or 'none'} to {taken or 'none'}."
    )
    set_aside = "" if photo.set_aside == Photo.SetAside.FUTURE else photo.set_aside
    _change(photo, actor, text, taken=taken, is_redated=True, set_aside=set_aside)


def move_photo(*, photo: Photo, to: Parcel, actor: Actor) -> None:
    """It keeps its date and grade, and stays on its old parcel as a removed one."""
    names = ("taken", "source", "grade", "graded_by", "longitude", "latitude", "is_redated")
    kept = {name: getattr(photo, name) for name in names}
    if photo.is_finding:
        kept |= {"grade": "", "graded_by": None}
    with writing(to.jurisdiction.slug):
        moved, _ = Photo.objects.get_or_create(parcel=to, picture=photo.picture, defaults=kept)
        _change(photo, actor, f"Moved the photo {photo} to {to}.", set_aside=Photo.SetAside.REMOVED)
        _change(moved, actor, f"Moved the photo {photo} here from {photo.parcel}.", set_aside="")


def _change(photo: Photo, actor: Actor, text: str, **values: object) -> None:
    jurisdiction = photo.parcel.jurisdiction
    with writing(jurisdiction.slug):
        Photo.objects.filter(pk=photo.pk).update(**values)
        record(jurisdiction, actor, Topic.PICTURES, text, photo.parcel)
        jurisdiction.revise()
