"""A parcel's photos and aerial chips, the latest first."""

from functools import partial
from typing import Any

from django import forms
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404

from condition.models import ConditionModelRecord, Reading
from condition.services.answers import NO_BUILDING, grade_photo
from imagery.models import VIEWS, Photo
from imagery.services import corrections
from parcels.models import Jurisdiction, Parcel
from parcels.pages import page
from parcels.pages.actions import cleaned
from parcels.pages.guard import user_of
from parcels.pages.versions import States, unchanged, versions_field
from parcels.services.jurisdictions import writing
from parcelsight.errors import InputError
from parcelsight.summary import Summary
from valuation.models import Run
from valuation.services.runs.reader import visible_models


class PhotoForm(forms.Form):
    file = forms.FileField(widget=forms.FileInput({"accept": "image/*,.heic"}))
    taken = forms.DateField(
        required=False,
        widget=forms.DateInput({"type": "date"}),
        help_text="Blank means the camera’s date.",
    )


def receive_photo(request: HttpRequest, parcel: Parcel) -> str:
    from imagery.services.uploads import add_photo

    given = cleaned(PhotoForm(request.POST, request.FILES))
    _, is_new = add_photo(parcel=parcel, actor=request.user, **given)
    return "The photo counts from the next run." if is_new else "The parcel already has this photo."


class CorrectionForm(forms.Form):
    photo = forms.IntegerField(min_value=0, max_value=2**62)
    deed = forms.ChoiceField(choices=[(each, each) for each in ("save", "remove", "restore")])
    taken = forms.DateField(required=False)
    grade = forms.CharField(required=False, max_length=1)
    parcel = forms.CharField(required=False, max_length=200)


def correct_photo(request: HttpRequest, parcel: Parcel) -> str:
    given = cleaned(CorrectionForm(request.POST))
    photo = partial(get_object_or_404, parcel.photos, pk=given["photo"])
    with unchanged(request, "photo", lambda: _state(photo())):
        return _correct(photo(), given, user_of(request))


def _state(photo: Photo) -> States:
    said = f"is now dated {photo.taken or 'blank'}, with the grade {_answer(photo) or 'blank'}"
    return {f"photo {photo.pk}": f"The photo {said}. {photo.get_set_aside_display()}".strip()}


def _correct(photo: Photo, given: dict[str, Any], user: User) -> str:
    parcel = photo.parcel
    if given["deed"] != "save":
        is_removal = given["deed"] == "remove"
        (corrections.remove_photo if is_removal else corrections.restore_photo)(
            photo=photo, actor=user
        )
        return f"The photo counts {'for nothing ' * is_removal}from the next run."
    parcels = parcel.jurisdiction.parcels.active()
    if (home := parcels.filter(account=given["parcel"] or parcel.account).first()) is None:
        raise InputError(f"No parcel has the id {given['parcel']}.")
    with writing(parcel.jurisdiction.slug):
        if given["taken"] != photo.taken:
            corrections.redate_photo(photo=photo, taken=given["taken"], actor=user)
        if given["grade"] != _answer(photo):
            grade_photo(photo=photo, grade=given["grade"], user=user, replaces=True)
        if home != parcel:
            photo.refresh_from_db()
            corrections.move_photo(photo=photo, to=home, actor=user)
    return "The change counts from the next run."


def set_aside_photos(parcel: Parcel) -> list[Summary]:
    return [
        {"key": photo.pk, "digest": photo.picture_id, "taken": photo.taken, "source": photo.source}
        | {"answer": _answer(photo), "why": photo.get_set_aside_display()}
        | {"versions": versions_field(_state(photo))}
        for photo in parcel.photos.exclude(set_aside="").latest_first()
    ]


def _answer(photo: Photo) -> str:
    return photo.grade or NO_BUILDING * bool(photo.graded_by_id)


def pictures_of(parcel: Parcel, run: Run | None) -> list[Summary]:
    """Each photo comes with the `verdict` of the run's condition model."""
    from condition.services.grading import photo_verdicts

    verdicts = photo_verdicts(parcel, run.condition_model if run else None)
    return [
        {"kind": kind, "key": view.pk, "digest": view.picture_id, "taken": view.taken}
        | (
            {"grade": view.grade, "answer": _answer(view), "verdict": verdicts.get(view.pk)}
            | {"versions": versions_field(_state(view))}
            if isinstance(view, Photo)
            else {"metres": view.ground_metres}
        )
        for kind, model in VIEWS.items()
        for view in model.objects.showable().filter(parcel=parcel).latest_first()
    ]


@page()
def heat_map(request: HttpRequest, place: Jurisdiction, model: int, photo: int) -> HttpResponse:
    from condition.services import heat_maps

    models = visible_models(request.user, ConditionModelRecord.objects.filter(jurisdiction=place))
    reading = get_object_or_404(Reading, model__in=models, model=model, photo=photo, refusal="")
    headers = {"Cache-Control": "private, max-age=3600"}
    return HttpResponse(heat_maps.heat_map(reading), content_type="image/jpeg", headers=headers)
