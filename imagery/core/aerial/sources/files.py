"""A GeoTIFF or a folder of them, in any coordinate systems, as one mosaic."""

import re
import threading
from dataclasses import dataclass, replace
from datetime import date
from functools import lru_cache
from pathlib import Path

import msgspec
import numpy as np
import shapely
from PIL import Image
from rasterio.env import set_gdal_config
from scipy.ndimage import binary_erosion

from imagery.core.aerial.blanks import is_ground
from imagery.core.aerial.frames import extent, ground_width
from imagery.core.aerial.sources.base import COARSEST_ZOOM, Access, Source
from imagery.core.aerial.sources.sheet import DRIVERS, Sheet
from parcels.core.geometry import METRES_PER_DEGREE
from parcels.core.mercator import TILE_PIXELS, zoom_for
from parcels.core.zips import is_hidden
from parcelsight.errors import InputError
from parcelsight.progress import track

OPEN_FILES = 8
SAMPLED_SHEETS = 16
# The most that one of the map's tiles may read.
QUICK_PIXELS_ACROSS, QUICK_SHEETS_ACROSS = 6000, 4
CACHE_BYTES, MAP_CACHE_BYTES = 384 * 2**20, 64 * 2**20
_DATE = re.compile(r"(?<!\d)((?:19|20)\d\d)(-?)(\d\d)\2(\d\d)(?!\d)")


@dataclass
class Entry:
    path: str
    bounds: tuple[float, ...]
    taken: date | None
    stamp: str


@dataclass
class Survey:
    # Where sheets overlap, the earlier in this list shows.
    entries: list[Entry]
    # One stretch for all sheets, so that dark and bright parcels stay so and no seam shows.
    levels: tuple[float, float]
    zooms: tuple[int, int]


class Mosaic(Source):
    def __init__(self, given: str, access: Access) -> None:
        self.root = Path(given).resolve()
        self.name, self.address = Path(given).name or self.root.name, str(self.root)
        self.load(access)

    def stamps(self) -> dict[str, object]:
        """For each sheet's path from the root, something that changes when the sheet does."""
        stats = {path: (self.root / path).stat() for path in _find_sheets(self.root)}
        return {path: (stat.st_size, stat.st_mtime_ns) for path, stat in stats.items()}

    def open_sheet(self, path: str) -> Sheet:
        return Sheet(self.root / path, (self.root / path).name, self.crs)

    def load(self, access: Access) -> None:
        self.crs = access.crs
        # Neighbouring chips read the same blocks, which GDAL keeps decoded.
        set_gdal_config("GDAL_CACHEMAX", MAP_CACHE_BYTES if access.is_for_map else CACHE_BYTES)
        self._of_thread = threading.local()
        self._found = msgspec.convert(access.survey, Survey) if access.survey else self._survey()
        self.survey = msgspec.to_builtins(self._found)
        boxes = shapely.box(*np.transpose([entry.bounds for entry in self._found.entries]))
        self._index, self.zooms = shapely.STRtree(boxes), self._found.zooms
        self.bounds = tuple(shapely.total_bounds(boxes).tolist())

    def draw(self, frame: np.ndarray, pixels: int) -> Image.Image:
        picture = None
        for entry in self._entries_at(shapely.box(*np.ravel(extent(frame)))):
            if picture and is_ground(picture).all():
                break
            if part := self._sheet(entry.path).draw(frame, pixels, self._found.levels):
                picture = _filled_from(picture, part) if picture else part
        return picture or Image.new("RGBA", (pixels, pixels))

    def identity_at(self, longitude: float, latitude: float, metres: float) -> str:
        reach = metres / METRES_PER_DEGREE / np.array([np.cos(np.radians(latitude)), 1])
        centre = np.array([longitude, latitude])
        around = shapely.box(*(centre - reach), *(centre + reach))
        sheets = [(entry.path, entry.stamp) for entry in self._entries_at(around)]
        return repr((self.name, self.crs, self._found.levels, sheets))

    def date_at(self, longitude: float, latitude: float) -> date | None:
        entries = self._entries_at(shapely.Point(longitude, latitude))
        return entries[0].taken if entries else None

    def _entries_at(self, shape: shapely.Geometry) -> list[Entry]:
        return [self._found.entries[number] for number in np.sort(self._index.query(shape))]

    def _sheet(self, path: str) -> Sheet:
        """A county has more sheets than a process may hold open."""
        if not hasattr(self._of_thread, "open"):
            self._of_thread.open = lru_cache(OPEN_FILES)(self.open_sheet)
        return self._of_thread.open(path)

    def _survey(self) -> Survey:
        stamps = self.stamps()
        entries = [
            Entry(
                path,
                self._sheet(path).bounds(),
                _date_in(self._sheet(path).name),
                str(stamps[path]),
            )
            for path in track(stamps, "Finding the sheets", len(stamps))
        ]
        # Names that are dates only now and then are numbers on a grid.
        if not all(entry.taken for entry in entries):
            entries = [replace(entry, taken=None) for entry in entries]
        entries.sort(key=lambda entry: entry.taken or date.min, reverse=True)
        sampled = entries[:: -(-len(entries) // SAMPLED_SHEETS)]
        zooms = np.array([self._zooms(entry, len(entries)) for entry in sampled]).max(axis=0)
        return Survey(entries, self._levels(sampled), (int(zooms[0]), int(zooms.max())))

    def _levels(self, entries: list[Entry]) -> tuple[float, float]:
        sheets = (self._sheet(entry.path) for entry in entries)
        values = np.concatenate([[], *(sheet.sample() for sheet in sheets if sheet.is_deep)])
        # Zero is an undeclared collar far more often than it is a shadow.
        low, high = np.percentile(values[values != 0], (0.5, 99.5)) if values.any() else (0, 1)
        return float(low), float(high)

    def _zooms(self, entry: Entry, sheets: int) -> tuple[int, int]:
        file, (west, _, east, north) = self._sheet(entry.path).file, entry.bounds
        width = ground_width(np.array([(west, north), (east, north)]))
        coarsest_pixel = width / file.width * max([1, *file.overviews(1)])
        widest = coarsest_pixel * QUICK_PIXELS_ACROSS
        if sheets > QUICK_SHEETS_ACROSS**2:
            widest = min(widest, width * QUICK_SHEETS_ACROSS)
        # If the whole mosaic is quick to read, so is any tile.
        is_small = width * sheets**0.5 <= widest
        coarsest = 0 if is_small else zoom_for(widest / TILE_PIXELS, north)
        return max(coarsest, COARSEST_ZOOM), zoom_for(width / file.width, north)


def _filled_from(picture: Image.Image, below: Image.Image) -> Image.Image:
    """A sheet's black collar, and the blurred rim of it, give way to its neighbour's ground."""
    kept = binary_erosion(is_ground(picture), iterations=2, border_value=1)
    filled = Image.alpha_composite(below, picture)
    filled.paste(below, mask=Image.fromarray(is_ground(below) & ~kept))
    return filled


def _find_sheets(root: Path) -> list[str]:
    """Paths from the root, which may itself be the only sheet."""
    found = (path.relative_to(root) for path in root.rglob("*") if path.suffix.lower() in DRIVERS)
    paths = [""] if root.is_file() else sorted(p.as_posix() for p in found if not is_hidden(p))
    if not paths:
        raise InputError(f"There is no GeoTIFF at {root}.")
    return paths


def _date_in(name: str) -> date | None:
    """NAIP, for one, names its sheets for the day of the flight."""
    found = _DATE.search(name)
    try:
        day = found and date(int(found[1]), int(found[3]), int(found[4]))
    except ValueError:
        return None
    return day if day and day <= date.today() else None
