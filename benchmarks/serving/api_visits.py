"""Every route of the API, and each filter at its worst."""

import io
from base64 import b64encode
from collections.abc import Iterator
from urllib.parse import urlencode

import numpy as np
from django.core.files.uploadedfile import SimpleUploadedFile

from benchmarks.serving.county import API, SEED, county, current, sample, tile_of, tile_path
from benchmarks.serving.visits import Visit, asking
from imagery.models import Photo
from operations.core.town.facades import draw_facade
from parcels.models import Parcel

PAGE = 100
# In degrees. The generated county has about 40,000 parcels in the larger square.
DISTRICT, BLOCKS = 0.06, 0.008


def search_texts() -> dict[str, str]:
    last, (parcel,) = county().parcels.latest("account"), sample(1, 301)
    return {
        "an address": parcel.address,
        "a common word": parcel.address.split()[-1],
        "the last street": " ".join(last.address.split()[1:3]),
        "the start of the last ids": last.account[:4],
        "one digit": "9",
        "two letters that match nothing": "zq",
        "a word that matches nothing": "nowhere",
    }


def last_page() -> str:
    ids = county().parcels.order_by("-account").values_list("account", flat=True)
    return asking(f"{API}parcels/", cursor=b64encode(urlencode({"p": ids[PAGE]}).encode()))


def api_visits() -> Iterator[Visit]:
    (parcel,) = sample(1, 300)
    own, layer = f"parcels/{parcel.account}/", "ogc/collections/estimates"
    for path in ("schema/", "docs/", "jurisdictions/"):
        yield Visit(path, f"/api/v1/{path}")
    for part in ("", "estimate/", "drivers/", "comparables/", "history/", "what-if/"):
        yield Visit(f"parcels/ID/{part}", API + own + part)
    for path in (
        *("parcels/", "parcels/?page_size=1000", "parcels.geojson", "runs/", "ratio-study/"),
        *("ogc/", "ogc/conformance", "ogc/collections", layer),
        *(f"{layer}/{part}" for part in ("schema", "feature-schema", "items")),
    ):
        yield Visit(path, API + path)
    yield Visit(f"{layer}/items/ID", f"{API}{layer}/items/{parcel.account}")
    yield Visit("lookup/", f"{API}lookup/", {"ids": [parcel.account]})
    yield Visit("tiles/16/…", tile_path(tile_of(parcel, 16)))
    for label, query in _filters(parcel).items():
        yield Visit(f"parcels/, {label}", asking(f"{API}parcels/", **query))
    yield Visit("area/, some blocks", f"{API}area/", _square(parcel, BLOCKS))
    yield Visit("area/, a district", f"{API}area/", _square(parcel, DISTRICT), statuses=(200, 400))
    yield Visit("area/, everything", f"{API}area/", _square(parcel, 2), statuses=(200, 400))
    yield Visit("area.csv, some blocks", f"{API}area.csv", _square(parcel, BLOCKS))
    yield Visit("parcels/ID/photos/", f"{API}{own}photos/", form=_photo(), statuses=(200, 201))
    yield Visit("pictures/…", lambda: f"{API}pictures/{Photo.objects.latest('pk').picture_id}.jpg")


def _filters(parcel: Parcel) -> dict[str, dict]:
    last = county().parcels.latest("account")
    facts, (west, south, east, north) = (
        last.estimates.get(run=current()),
        current().map_facts["extent"],
    )
    classes, price = dict(current().map_facts["classes"]), parcel.estimates.get(run=current()).price

    def box(*edges: float) -> dict[str, str]:
        return {"bbox": ",".join(map(str, edges))}

    def around(centre: Parcel, side: float) -> dict[str, str]:
        first, _, opposite, _ = _square(centre, side)["corners"]
        return box(*first, *opposite)

    return {
        **{f"search for {label}": {"search": text} for label, text in search_texts().items()},
        "a point": {"point": f"{last.longitude},{last.latitude}"},
        "a box of some blocks": around(last, BLOCKS),
        "a box of a district": around(last, DISTRICT),
        "a box of the northern fifth": box(west, north - (north - south) / 5, east, north),
        "a box of everything": box(west, south, east, north),
        "a condition": {"condition": "C"},
        "the rarest class": {"class": min(classes, key=classes.get)},
        "the last neighborhood": {"neighborhood": facts.neighborhood},
        "one price": {"price_min": price, "price_max": price},
        "a price that nothing has": {"price_min": 10**12},
        "common values that never meet": {"class": "Vacant", "condition": ["A", "B", "C"]},
        "any price in a box": {"price_min": 1, **around(last, BLOCKS)},
        "overridden": {"overridden": "true"},
        "not overridden": {"overridden": "false"},
    }


def _square(centre: Parcel, side: float) -> dict[str, list]:
    steps = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]) * side / 2
    return {"corners": (steps + np.array([centre.longitude, centre.latitude])).tolist()}


def _photo() -> dict[str, SimpleUploadedFile]:
    file = io.BytesIO()
    draw_facade("B", 1, 120, np.random.default_rng(SEED)).save(file, "JPEG")
    return {"file": SimpleUploadedFile("generated.jpg", file.getvalue())}
