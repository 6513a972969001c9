"""A parcel's photos and aerial chips, the latest first."""

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404

from condition.models import ConditionModelRecord, Reading
from imagery.models import VIEWS, Photo
from parcels.models import Jurisdiction, Parcel
from parcels.pages import page
from parcels.pages.actions import cleaned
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


def pictures_of(parcel: Parcel, run: Run | None) -> list[Summary]:
    """Each photo comes with the `verdict` of the run's condition model."""
    from condition.services.grading import photo_verdicts

    verdicts = photo_verdicts(parcel, run.condition_model if run else None)
    return [
        {"kind": kind, "key": view.pk, "digest": view.picture_id, "taken": view.taken}
        | (
            {"grade": view.grade, "verdict": verdicts.get(view.pk)}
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
