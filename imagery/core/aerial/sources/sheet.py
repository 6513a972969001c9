"""Reads one file of an orthophoto as RGBA, whatever its bands and depth."""

import warnings
from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import product
from pathlib import Path

import numpy as np
import rasterio
from PIL import Image
from pyproj import Transformer
from pyproj.exceptions import CRSError, ProjError
from rasterio.enums import ColorInterp, MaskFlags
from rasterio.errors import NodataShadowWarning, NotGeoreferencedWarning, RasterioError
from rasterio.windows import Window

from imagery.core.aerial.frames import draw_frame, pixel_step, pixel_window
from parcels.core import limits
from parcels.core.geometry import WGS84
from parcelsight.errors import InputError

# Other drivers may follow a file's references to anywhere.
DRIVERS = {".tif": "GTiff", ".tiff": "GTiff", ".jp2": "JP2OpenJPEG"}
# Imagery that is much finer than the picture is thinned to this, and then averaged.
OVERSAMPLING = 3
SAMPLES_ACROSS, SAMPLE_PIXELS = 4, 128
_COLOURS = (ColorInterp.red, ColorInterp.green, ColorInterp.blue)

for _category in (NodataShadowWarning, NotGeoreferencedWarning):
    warnings.filterwarnings("ignore", category=_category)


class Sheet:
    """Belongs to one thread, as its open file does."""

    def __init__(self, location: Path | str, name: str, crs: str | None) -> None:
        self.name, driver = name, DRIVERS.get(Path(name).suffix.lower(), "GTiff")
        try:
            self.file = rasterio.open(location, driver=driver)
        except RasterioError:
            # GDAL's own message would quote an address with its key.
            raise InputError(f"{self.name} cannot be read as a GeoTIFF.") from None
        height, width = self.file.block_shapes[0]
        # GDAL decodes a whole block, in all its bands, to read any part of it.
        pixel_bytes = self.file.count * np.dtype(self.file.dtypes[0]).itemsize
        limits.RASTER_BLOCK_BYTES.check(height * width * pixel_bytes, f"One block of {self.name}")
        if self.file.transform.is_identity:
            raise InputError(
                f"{self.name} does not say where it lies. Export it with its coordinate system."
            )
        try:
            self.from_degrees = _from_degrees(crs or (self.file.crs and self.file.crs.to_wkt()))
        except (CRSError, ProjError) as error:
            raise InputError(
                f"The coordinate system of {self.name} is unknown. Add --crs, as in EPSG:2263."
            ) from error
        kinds = self.file.colorinterp
        self.bands = [1, 2, 3] if self.file.count >= 3 else [1]
        if set(_COLOURS) <= set(kinds):
            self.bands = [kinds.index(colour) + 1 for colour in _COLOURS]
        self.is_palette = kinds[0] == ColorInterp.palette
        self.is_deep = self.file.dtypes[0] != "uint8" and not self.is_palette

    def bounds(self) -> tuple[float, ...]:
        """In degrees."""
        width, height = self.file.width, self.file.height
        x, y = self.file.transform @ np.array([[0, width, 0, width], [0, 0, height, height]])
        box = min(x), min(y), max(x), max(y)
        west, south, east, north = self.from_degrees.transform_bounds(*box, direction="INVERSE")
        if not (-180 <= west < east <= 180 and -90 <= south < north <= 90):
            raise InputError(f"{self.name} lies outside its coordinate system. Check --crs.")
        return west, south, east, north

    def draw(self, frame: np.ndarray, pixels: int, levels: Sequence[float]) -> Image.Image | None:
        """`levels` are black and white, for a sheet of more than eight bits."""
        corners = np.column_stack(~self.file.transform @ self.from_degrees.transform(*frame.T))
        low, high = pixel_window(corners)
        low, high = np.maximum(low, 0), np.minimum(high, (self.file.width, self.file.height))
        if (high <= low).any():
            return None
        size = np.ceil((high - low) / max(pixel_step(corners, pixels) / OVERSAMPLING, 1))
        bands, valid = self._read(Window(*low, *(high - low)), (int(size[1]), int(size[0])))
        rgba = np.dstack([*self._to_rgb(bands, levels), valid.astype("uint8") * 255])
        return draw_frame(Image.fromarray(rgba), (corners - low) * size / (high - low), pixels)

    def sample(self) -> np.ndarray:
        """Values from all over the sheet."""
        parts = (self._read(window) for window in self._sample_windows())
        return np.concatenate([bands[:, valid].ravel()[::7] for bands, valid in parts])

    def _read(
        self, window: Window, shape: tuple[int, int] | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        try:
            bands = self.file.read(self.bands, window=window, out_shape=shape)
            valid = np.isfinite(bands).all(axis=0)
            if self._has_mask:
                valid &= self.file.read_masks(self.bands, window=window, out_shape=shape).any(0)
        except RasterioError:
            raise InputError(f"{self.name} is cut off or damaged.") from None
        return bands, valid

    def _to_rgb(self, bands: np.ndarray, levels: Sequence[float]) -> np.ndarray:
        if self.is_palette:
            palette = self.file.colormap(1)
            colours = np.array([palette[index][:3] for index in range(len(palette))], "uint8")
            return np.moveaxis(colours[bands[0]], -1, 0)
        if self.is_deep:
            # Short of black and white, which would pass for fills.
            bands = np.interp(np.nan_to_num(bands), levels, (4, 251)).astype("uint8")
        return np.broadcast_to(bands, (3, *bands.shape[1:]))

    @cached_property
    def _has_mask(self) -> bool:
        """True alpha is nearly all clear or solid. NAIP tags its infrared band as alpha."""
        flags = self.file.mask_flag_enums[0]
        if MaskFlags.alpha not in flags:
            return MaskFlags.all_valid not in flags
        band = self.file.colorinterp.index(ColorInterp.alpha) + 1
        alpha = np.ravel([self.file.read(band, window=each) for each in self._sample_windows()])
        return bool((alpha == alpha.max()).sum() >= 0.9 * np.count_nonzero(alpha))

    def _sample_windows(self) -> Iterator[Window]:
        """Thinning a large sheet that has no overviews would read all of it."""
        size = np.array([self.file.width, self.file.height])
        sides = np.minimum(size, SAMPLE_PIXELS)
        for place in product(np.arange(SAMPLES_ACROSS) + 0.5, repeat=2):
            yield Window(*((size - sides) * place / SAMPLES_ACROSS).astype(int), *sides)


@lru_cache
def _from_degrees(crs: str | None) -> Transformer:
    return Transformer.from_crs(WGS84, crs, always_xy=True)
