"""The street map: its settings, its tiles, and what the map's page needs of it."""

import re
from pathlib import PurePath
from typing import Any

from django import forms
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse

from parcels.models import Jurisdiction, Role
from parcels.pages import page
from parcels.pages.actions import act, submit
from parcels.pages.versions import States, unchanged, versions_field
from parcelsight.web.policy import POLICY
from valuation.models import StreetMap
from valuation.services.map import streets
from valuation.services.map.tiles import is_tile

_ORIGIN = re.compile(r"https?://[A-Za-z0-9.-]+(:\d{1,5})?(?=/\S*$)")


class StreetMapForm(forms.Form):
    file = forms.FileField(
        label="A PMTiles file",
        required=False,
        widget=forms.FileInput({"accept": ".pmtiles"}),
        help_text="Up to 2 GB. It is stored here, and needs no internet.",
    )
    address = forms.CharField(
        label="Or an address",
        required=False,
        max_length=2000,
        help_text="Of picture tiles, with {z}, {x} and {y}, or of a MapLibre style.",
    )
    attribution = forms.CharField(
        max_length=300, help_text="Shown on the map, as in © OpenStreetMap contributors."
    )

    def clean_address(self) -> str:
        address = self.cleaned_data["address"]
        if address and not _ORIGIN.match(address):
            raise forms.ValidationError(
                "Write it as https://host/path, with one host and no login."
            )
        if re.search(r"\.(pmtiles|pbf|mvt)(\?|$)", address):
            raise forms.ValidationError("Upload that file, or give the address of a style for it.")
        if len({part in address for part in ("{z}", "{x}", "{y}")}) > 1:
            raise forms.ValidationError("An address of tiles has all of {z}, {x} and {y}.")
        return address


@page(Role.ADMIN)
def street_map_page(request: HttpRequest, jurisdiction: Jurisdiction) -> HttpResponse:
    def states() -> States:
        now = streets.street_map_of(jurisdiction)
        return {"": f"The street map is now {now} ({now.attribution})." if now else "It is gone."}

    def save(given: dict[str, Any]) -> str:
        with unchanged(request, "street map", states):
            streets.set_street_map(jurisdiction=jurisdiction, actor=request.user, **given)
        return "The street map is saved."

    def remove() -> str:
        with unchanged(request, "street map", states):
            streets.remove_street_map(jurisdiction=jurisdiction, actor=request.user)
        return "The street map is removed."

    if "remove" in request.POST:
        return act(request, remove)
    stored, initial = streets.street_map_of(jurisdiction), {}
    if stored:
        initial = {
            "address": "" if stored.file else stored.source,
            "attribution": stored.attribution,
        }
    form = StreetMapForm(request.POST or None, request.FILES or None, initial=initial)
    if done := submit(request, form, save):
        return done
    context = {"form": form, "stored": stored, "versions": versions_field(states())}
    return render(request, "valuation/street_map.html", context)


@page()
def street_tile(
    request: HttpRequest, jurisdiction: Jurisdiction, z: int, x: int, y: int
) -> HttpResponse:
    stored = streets.street_map_of(jurisdiction)
    if not (stored and stored.file and is_tile(z, x, y)):
        raise Http404
    headers = {"Cache-Control": "private, max-age=86400"}
    if not (tile := streets.street_tile(stored, z, x, y)):
        return HttpResponse(status=204, headers=headers)
    headers |= {"Content-Encoding": "gzip"} if stored.facts["is_gzipped"] else {}
    return HttpResponse(tile, stored.facts["content_type"], headers=headers)


def street_setup(stored: StreetMap, slug: str) -> dict[str, Any]:
    if not stored.file:
        return {"style" if stored.is_style else "tiles": stored.source}
    pattern = reverse("street_tile", args=[slug, 0, 0, 0]).replace("/0/0/0", "/{z}/{x}/{y}")
    return {"path": f"{pattern}?v={PurePath(stored.file).stem[:12]}", **stored.facts}


def content_policy_for(stored: StreetMap | None) -> str:
    """Lets the page fetch from the office's address. A style names further hosts of its own."""
    if not stored or stored.file or not (origin := _ORIGIN.match(stored.source)):
        return POLICY
    return f"{POLICY}; connect-src 'self' {origin[0]}{' https:' * stored.is_style}"
