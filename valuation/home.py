from django.contrib.admin.views.decorators import staff_member_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from parcels.services.access import permitted_jurisdictions


@staff_member_required
def home(request: HttpRequest) -> HttpResponse:
    first = permitted_jurisdictions(request.user).first()
    return redirect("map", first.slug) if first else redirect("admin:index")
