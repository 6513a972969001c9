"""A parcel's photos and aerial chips, the latest first."""

from django import forms
from django.db.models import F
from django.http import HttpRequest

from imagery.models import VIEWS, Photo
from parcels.models import Parcel
from parcels.pages.actions import cleaned
from parcelsight.summary import Summary
from valuation.models import Run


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
    _, is_new = add_photo(parcel=parcel, user=request.user, **given)
    return "The photo counts from the next run." if is_new else "The parcel already has this photo."


def pictures_of(parcel: Parcel, run: Run | None) -> list[Summary]:
    """Each photo comes with the `verdict` of the run's condition model."""
    from condition.services.grading import photo_verdicts

    verdicts = photo_verdicts(parcel, run.condition_model if run else None)
    latest_first = F("taken").desc(nulls_last=True)
    return [
        {"kind": kind, "key": view.pk, "digest": view.picture_id, "taken": view.taken}
        | (
            {"grade": view.grade, "verdict": verdicts.get(view.pk)}
            if isinstance(view, Photo)
            else {"metres": view.ground_metres}
        )
        for kind, model in VIEWS.items()
        for view in model.objects.filter(model.SHOWABLE, parcel=parcel).order_by(
            latest_first, "-pk"
        )
    ]
