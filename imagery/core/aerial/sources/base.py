"""What every source of imagery offers."""

from dataclasses import dataclass
from datetime import date
from typing import Any

import numpy as np
from PIL import Image

# Further out, a map's tile is too bent to be drawn as one frame.
COARSEST_ZOOM = 10


@dataclass(frozen=True)
class Access:
    layer: str | None = None
    crs: str | None = None
    # Requests a second.
    rate: float = 20
    # Someone at the map cannot wait for retries, and their server cannot spare much memory.
    is_for_map: bool = False
    # What `Source.survey` was when the source was last opened.
    survey: Any = None


class Source:
    """May be shared by threads."""

    # To show, and to store. A service's path may hold a key, so it is stored only when asked for.
    name: str
    address: str
    is_remote = False
    # Plain data that saves work when the source is opened again.
    survey: Any = None
    # West, south, east and north, if the source knows them.
    bounds: tuple[float, ...] | None = None
    # The zooms at which it can be drawn quickly, and has all its detail.
    zooms = (COARSEST_ZOOM, 20)

    def draw(self, frame: np.ndarray, pixels: int) -> Image.Image:
        """A frame in degrees as RGBA, transparent where there is no imagery."""
        raise NotImplementedError

    def identity_at(self, longitude: float, latitude: float, metres: float) -> str:
        """It changes when the source may give another picture for this chip."""
        raise NotImplementedError

    def date_at(self, longitude: float, latitude: float) -> date | None:
        """The day of the flight."""
        return None

    @property
    def outage(self) -> str | None:
        """Why it is no use asking for more just now."""
        return None
