"""The screen for grading photos by keyboard."""

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from condition.services.answers import grade_counts, grade_photo
from imagery.models import Photo
from parcels.models import Jurisdiction, Role
from parcels.pages import page
from parcels.pages.guard import user_of
from parcelsight.errors import InputError

MAX_PASSED = 500


@page(Role.ANALYST)
def grading(request: HttpRequest, jurisdiction: Jurisdiction) -> HttpResponse:
    return render(request, "condition/grading.html", {"counts": grade_counts(jurisdiction)})


@page(Role.ANALYST)
def photos_to_grade(request: HttpRequest, jurisdiction: Jurisdiction) -> HttpResponse:
    from condition.services.labelling import next_photos

    asked = request.GET.get("passed", "").split(",")[-MAX_PASSED:]
    passed = [int(key) for key in asked if key.isascii() and key.isdigit() and len(key) < 19]
    photos, is_ordered = next_photos(jurisdiction, passed, user_of(request))
    slug = jurisdiction.slug
    offered = [
        {
            "id": photo.pk,
            "parcel": photo.parcel.account,
            "taken": photo.taken,
            "picture": reverse("picture", args=[slug, photo.picture_id]),
            "answer": reverse("grade_photo", args=[slug, photo.pk]),
        }
        for photo in photos
    ]
    return JsonResponse({"photos": offered, "ordered": is_ordered})


@page(Role.ANALYST)
@require_POST
def grade(request: HttpRequest, jurisdiction: Jurisdiction, photo: int) -> HttpResponse:
    found = get_object_or_404(Photo, pk=photo, parcel__jurisdiction=jurisdiction)
    try:
        grade_photo(photo=found, grade=request.POST.get("grade", "?"), user=user_of(request))
    except InputError as error:
        return JsonResponse({"detail": str(error)}, status=400)
    return HttpResponse(status=204)
