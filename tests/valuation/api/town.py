"""What the tests of the API and the map know of the town that they share."""

import pyogrio
from django.contrib.auth.models import User

from parcels.models import Parcel
from tests.helpers import tile_of
from valuation.models import Override, Run
from valuation.services.review.overrides import put_override

API, TOWN = "/api/v1/jurisdictions/town/", "--jurisdiction=town"
SCRIPT = "<script>alert(1)</script>"
# The generated parcels, two units on one outline, and an account that has no place.
PARCELS = 203
STACK = (-87.54, 47.71, -87.539, 47.711)
AERIAL_GREEN = (30, 160, 30)
EVERYWHERE = {"corners": [[-88, 47], [-87, 47], [-87, 48], [-88, 48]]}


def parcel(id):
    return Parcel.objects.get(account=id, jurisdiction__slug="town")


def latest_run():
    return Run.objects.latest("id")


def override(id, **changes):
    author, _ = User.objects.get_or_create(username="author")
    put_override(
        override=Override(parcel=parcel(id), author=author, **{"reason": "Fire"} | changes)
    )


def post(client, path, body):
    return client.post(API + path, body, content_type="application/json")


def listed(client, query=""):
    """Every page's parcels, by id."""
    rows, url = [], f"{API}parcels/?page_size=90&{query}"
    while url:
        page = client.get(url).json()
        rows, url = rows + page["results"], page["next"]
    assert len({row["id"] for row in rows}) == len(rows)
    return {row["id"]: row for row in rows}


def tile_url(zoom, id="000001"):
    place = parcel(id)
    return f"{API}tiles/{tile_of(place.longitude, place.latitude, zoom)}.mvt"


def features(response, folder, layer=None):
    (folder / "tile.mvt").write_bytes(response.content)
    return pyogrio.read_dataframe(folder / "tile.mvt", layer=layer)
