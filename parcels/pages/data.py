"""The imports that a jurisdiction has had, and the ways to add data."""

from pathlib import Path

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse

from parcels.models import Jurisdiction
from parcels.pages.guard import page
from parcelsight.paging import page_of
from parcelsight.summary import Summary


@page()
def data_page(request: HttpRequest, jurisdiction: Jurisdiction) -> HttpResponse:
    rows = page_of(request, jurisdiction.imports.all(), "-id")
    imports = [(each, remarks_url(each.summary)) for each in rows.items]
    return render(request, "parcels/data.html", {"rows": rows, "imports": imports})


def remarks_url(summary: Summary) -> str | None:
    file = summary.get("rejected_file")
    return file and reverse("admin:import_remarks", args=[summary["jurisdiction"], Path(file).stem])
