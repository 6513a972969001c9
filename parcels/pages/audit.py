from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from parcels.models import Jurisdiction, Role, Topic
from parcels.pages.guard import page
from parcelsight.paging import page_of


@page(Role.ANALYST)
def audit_trail(request: HttpRequest, jurisdiction: Jurisdiction) -> HttpResponse:
    lookups = {"topic": "topic", "actor": "actor", "parcel": "parcel__account"}
    given = {name: request.GET.get(name, "").strip() for name in lookups}
    entries = (
        jurisdiction.audit_entries.filter(
            **{lookups[name]: value for name, value in given.items() if value}
        )
        .select_related("parcel")
        .defer("parcel__geometry")
    )
    context = {"rows": page_of(request, entries, "-id"), "topics": Topic, "given": given}
    return render(request, "parcels/audit.html", context)
