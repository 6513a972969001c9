"""The map page."""

from typing import Any

from django.contrib.gis.geos import MultiPoint, Point
from django.db.models import Max, Min
from django.http import HttpRequest, HttpResponse
from django.middleware.csrf import get_token
from django.shortcuts import render
from django.urls import reverse

from imagery.models import Background
from imagery.services.backgrounds import background_of
from parcels.models import Condition, Jurisdiction
from valuation.models import Run
from valuation.pages.lookups import page_of_run
from valuation.pages.review.field_checks import LISTED
from valuation.pages.review.field_work import round_of
from valuation.pages.streets import content_policy_for, street_setup
from valuation.services.map.streets import street_map_of
from valuation.services.map.tiles import first_zoom_of_parcels
from valuation.services.review.field_checks import WALKING_ORDER
from valuation.services.runs.cache import QUICK_PARCELS, in_memory
from valuation.services.runs.reader import RunReader

# Each layer's label, and why a run may have nothing for it.
LAYERS = {
    "condition": ("Condition", ""),
    "price": ("Price", "The run has no prices."),
    "land_price": ("Land", "The run has no land values."),
    "discount": ("Discount", "The run has no discounts."),
    "price_per_area": ("Price per area", "No price has a living area."),
    "sale_ratio": ("Sale ratio", "No price has a sale."),
    "change": ("Change from the roll", "No price has a value on the roll."),
    "uncertainty": ("Uncertainty", "The run has no prices."),
}


@page_of_run()
def map_page(request: HttpRequest, reader: RunReader) -> HttpResponse:
    jurisdiction, run = reader.jurisdiction, reader.run
    facts = run.map_facts if run else _facts_without_run(jurisdiction)
    background, streets = background_of(jurisdiction), street_map_of(jurisdiction)
    context = {
        "run": run,
        "current": reader.at(None).run,
        "runs": reader.runs().defer("map_facts").order_by("-id"),
        "layers": _layers(run, facts),
        "first_layer": "price" if "price" in facts["breaks"] else "condition",
        "conditions": Condition.choices,
        "classes": facts.get("classes"),
        "unlocated": run.parcel_count - facts["located"] if run else 0,
        "background": background,
        "streets": streets,
        "setup": {
            **facts,
            "spans": _spans(run) if run else {},
            **_field_work(request, reader),
            "api": reverse("parcels", args=[jurisdiction.slug]).removesuffix("parcels/"),
            "parcel_page": reverse("parcel_page", args=[jurisdiction.slug, "ID"]),
            "run": run and run.pk,
            "detail_zoom": first_zoom_of_parcels(reader),
            "factor_page": reader.is_analyst and reverse("adjustments", args=[jurisdiction.slug]),
            "currency": jurisdiction.currency_symbol,
            "aerial": background and _raster_source(background, jurisdiction),
            "streets": streets and street_setup(streets, jurisdiction.slug),
            "csrf": get_token(request),
        },
    }
    response = render(request, "valuation/map.html", context)
    response["Content-Security-Policy"] = content_policy_for(streets)
    return response


@in_memory()
def _spans(run: Run) -> dict[str, list[float]]:
    """The lowest and the highest figure of each layer that has too few values for classes."""
    parcels = RunReader.of(run).parcels()
    return {
        name: list(parcels.aggregate(lowest=Min(name), highest=Max(name)).values())
        for name, breaks in run.map_facts["breaks"].items()
        if not breaks
    }


def _field_work(request: HttpRequest, reader: RunReader) -> dict[str, Any]:
    """With `?checks=`, the map opens on the round of field checks."""
    if not (reader.run and reader.is_analyst):
        return {"checks": []}
    setup = {"finding_page": reverse("finding", args=[reader.jurisdiction.slug, "ID"])}
    if not (whose := request.GET.get("checks")):
        return {**setup, "checks": []}
    found = round_of(request, reader.run, whose)[0].order_by(*WALKING_ORDER)
    checks = list(found.values("account", "address", "longitude", "latitude")[:LISTED])
    places = [(each["longitude"], each["latitude"]) for each in checks if each["longitude"]]
    bounds = {"bounds": MultiPoint(*map(Point, places)).extent} if places else {}
    return {**setup, "checks": checks, **bounds}


def _layers(run: Run | None, facts: dict[str, Any]) -> list[dict[str, Any]]:
    return [
        {
            "name": name,
            "label": label,
            "why_empty": None
            if name in ("condition", *facts["breaks"])
            else "This layer comes with the next run."
            if run is None
            else why_empty,
        }
        for name, (label, why_empty) in LAYERS.items()
    ]


def _raster_source(background: Background, jurisdiction: Jurisdiction) -> dict[str, Any]:
    first = reverse("orthophoto_tile", args=[jurisdiction.slug, 0, 0, 0])
    pattern = first.replace("/0/0/0.", "/{z}/{x}/{y}.")
    return {
        "path": f"{pattern}?v={background.updated.timestamp():.0f}",
        "bounds": background.bounds,
        "minzoom": background.min_zoom,
        "maxzoom": background.max_zoom,
    }


def _facts_without_run(jurisdiction: Jurisdiction) -> dict[str, Any]:
    """A large jurisdiction opens on a part of itself."""
    edges = jurisdiction.parcels.exclude(longitude=None)[:QUICK_PARCELS].aggregate(
        west=Min("longitude"), south=Min("latitude"), east=Max("longitude"), north=Max("latitude")
    )
    return {"bounds": None if edges["west"] is None else list(edges.values()), "breaks": {}}
