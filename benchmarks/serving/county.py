"""The county that is measured, and seeded samples of it."""

import numpy as np
from django.db.models import Max, Min

from parcels.models import Jurisdiction, Parcel
from valuation.core.map.grid import tile_numbers
from valuation.models import Run
from valuation.services.runs.reader import RunReader

SLUG, SEED = "county", 8
API = f"/api/v1/jurisdictions/{SLUG}/"


def county() -> Jurisdiction:
    return Jurisdiction.objects.get(slug=SLUG)


def current() -> Run:
    return RunReader.open(county()).required_run


def sample(count: int, draw: int = 0) -> list[Parcel]:
    """Parcels with a place and a price, at random. Each `draw` gives others."""
    low, high = county().parcels.aggregate(Min("pk"), Max("pk")).values()
    keys = np.random.default_rng([SEED, draw]).integers(low, high + 1, 2 * count).tolist()
    usable = county().parcels.filter(estimates__run=current(), estimates__price__isnull=False)
    found = usable.exclude(longitude=None).defer("geometry").in_bulk(keys)
    return [found[key] for key in dict.fromkeys(keys) if key in found][:count]


def tile_of(parcel: Parcel, zoom: int) -> tuple[int, int, int]:
    x, y = tile_numbers(parcel.longitude, parcel.latitude, zoom)
    return zoom, int(x), int(y)


def tile_path(place: tuple[int, int, int]) -> str:
    """As the map asks for it."""
    return f"{API}tiles/{'/'.join(map(str, place))}.mvt?labels=true"
