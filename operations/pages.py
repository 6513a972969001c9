"""The page on which an admin deletes a jurisdiction."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from parcels.models import Jurisdiction, Role
from parcels.pages import page
from parcelsight.errors import InputError


@page(Role.ADMIN)
def deletion_page(request: HttpRequest, jurisdiction: Jurisdiction) -> HttpResponse:
    from operations.services.deletion import check_deletable, delete_jurisdiction

    obstacle, is_sent = None, request.method == "POST"
    try:
        check_deletable(jurisdiction)
        if is_sent and request.POST.get("slug", "").strip() == jurisdiction.slug:
            delete_jurisdiction(jurisdiction=jurisdiction, actor=request.user)
            messages.success(request, f"{jurisdiction} is deleted.")
            return redirect("home")
    except InputError as error:
        obstacle = str(error)
    context = {"obstacle": obstacle, "is_mistyped": is_sent}
    return render(request, "operations/deletion.html", context)
