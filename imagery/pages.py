"""The page on which analysts add photos."""

from pathlib import Path
from typing import Any

from django import forms
from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from parcels.core.limits import UPLOAD_BYTES
from parcels.models import Jurisdiction, Role
from parcels.pages import page
from parcels.pages.wording import in_page_words
from parcels.services.audit import Actor
from parcelsight.errors import ParcelsightError
from parcelsight.summary import Summary


class _ManyFiles(forms.FileInput):
    allow_multiple_selected = True


class _FilesField(forms.FileField):
    def clean(self, data: Any, initial: Any = None) -> list[Any]:
        return [super(_FilesField, self).clean(file, initial) for file in data or [None]]


class PhotosForm(forms.Form):
    photos = _FilesField(
        label="Photos or zips",
        allow_empty_file=True,
        widget=_ManyFiles({"data-most": settings.DATA_UPLOAD_MAX_NUMBER_FILES - 1}),
        help_text=f"JPEG, HEIC, PNG, WebP, AVIF, TIFF or BMP, up to {UPLOAD_BYTES} "
        f"in all. Zip them if there are {settings.DATA_UPLOAD_MAX_NUMBER_FILES} or more.",
    )
    manifest = forms.FileField(
        label="Manifest (optional)",
        required=False,
        help_text="A table with the columns file and id, and if you like grade and taken.",
    )


@page(Role.ANALYST)
def add_photos(request: HttpRequest, jurisdiction: Jurisdiction) -> HttpResponse:
    form = PhotosForm(*((request.POST, request.FILES) if request.method == "POST" else ()))
    dry_run = "preview" in request.POST
    summary = _upload(form, jurisdiction, request.user, dry_run) if form.is_valid() else {}
    remarks = Path(summary.get("skipped_file") or summary.get("preview_file") or "").stem
    context = {"form": form, "summary": summary, "remarks": remarks}
    return render(request, "imagery/add_photos.html", context)


def _upload(form: PhotosForm, jurisdiction: Jurisdiction, actor: Actor, dry_run: bool) -> Summary:
    from imagery.services.folders import NothingImportedError
    from imagery.services.uploads import upload_photos

    try:
        return upload_photos(
            jurisdiction=jurisdiction, actor=actor, dry_run=dry_run, **form.cleaned_data
        )
    except NothingImportedError as error:
        return error.account
    except ParcelsightError as error:
        form.add_error(None, in_page_words(str(error), {}))
        return {}
