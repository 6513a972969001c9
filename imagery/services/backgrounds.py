"""The imagery under the map: remembered when chips are cut from it, and drawn tile by tile."""

import io
from datetime import date, datetime
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from django.conf import settings
from django.db.models import Max, Min

from imagery.models import Background
from parcels.models import Jurisdiction
from parcelsight.storage import stored_path

if TYPE_CHECKING:
    from imagery.core.aerial.sources.base import Access, Source

MARGIN_DEGREES = 0.01
OPEN_SOURCES = 4


def background_of(jurisdiction: Jurisdiction) -> Background | None:
    """One quick query. It has `name`, `bounds`, `min_zoom`, `max_zoom`, `taken` and `updated`."""
    return Background.objects.defer("survey").filter(jurisdiction=jurisdiction).first()


def offer_background(
    *,
    jurisdiction: Jurisdiction,
    source: "Source",
    access: "Access",
    taken: date | None,
    wanted: bool | None,
) -> str | None:
    """What became of it, for the summary. Unless asked for, no service's address is kept."""
    if wanted is False:
        Background.objects.filter(jurisdiction=jurisdiction, address=_portable(source)).delete()
        return None
    if wanted is None and source.is_remote:
        return "Not shown on the map. Add --background to store the address and show it."
    remembered = {
        "name": source.name,
        "address": _portable(source),
        "layer": access.layer or "",
        "crs": access.crs or "",
        "survey": source.survey,
        "bounds": source.bounds or _around_parcels(jurisdiction),
        "min_zoom": source.zooms[0],
        "max_zoom": max(source.zooms),
        "taken": taken,
    }
    Background.objects.update_or_create(jurisdiction=jurisdiction, defaults=remembered)
    return "Shown on the map."


def background_tile(background: Background, z: int, x: int, y: int) -> bytes | None:
    """WebP, which is as small as JPEG and can be transparent. None where there is no imagery."""
    from imagery.core.aerial.frames import extent, frame_of_tile
    from parcels.core.mercator import TILE_PIXELS

    if not background.min_zoom <= z <= background.max_zoom:
        return None
    frame = frame_of_tile(z, x, y)
    low, high = extent(frame)
    if (high < background.bounds[:2]).any() or (low > background.bounds[2:]).any():
        return None
    picture = _opened(background.pk, background.updated).draw(frame, TILE_PIXELS)
    if picture.getbbox() is None:
        return None
    file = io.BytesIO()
    picture.save(file, "WEBP", quality=85, method=1)
    return file.getvalue()


@lru_cache(OPEN_SOURCES)
def _opened(key: int, updated: datetime) -> "Source":
    from imagery.core.aerial.sources import open_source
    from imagery.core.aerial.sources.base import Access

    stored = Background.objects.get(pk=key)
    access = Access(stored.layer or None, stored.crs or None, is_for_map=True, survey=stored.survey)
    is_stored = "://" not in stored.address and not Path(stored.address).is_absolute()
    return open_source(stored_path(stored.address) if is_stored else stored.address, access)


def _portable(source: "Source") -> str:
    """A file among the installation's own is still found after a restore elsewhere."""
    return source.address.removeprefix(f"{settings.MEDIA_ROOT}/")


def _around_parcels(jurisdiction: Jurisdiction) -> list[float]:
    edges = [edge(axis) for edge in (Min, Max) for axis in ("longitude", "latitude")]
    west, south, east, north = jurisdiction.parcels.aggregate(*edges).values()
    margin = MARGIN_DEGREES
    return [max(west - margin, -180), south - margin, min(east + margin, 180), north + margin]
