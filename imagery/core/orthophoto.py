"""Cuts north-up chips, sized in ground metres, from GeoTIFFs in any coordinate system."""

import math
import warnings
from collections.abc import Iterator
from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np
import rasterio
from PIL import Image
from pyproj import Geod, Transformer
from rasterio.enums import ColorInterp, Resampling
from rasterio.errors import NotGeoreferencedWarning, RasterioError
from rasterio.windows import Window

from parcels.core.geometry import WGS84
from parcelsight.errors import InputError

SUFFIXES = (".tif", ".tiff")
LEAST_COVERED = 0.5
OVERVIEW_PIXELS = 1024
OPEN_FILES = 16
_EARTH = Geod(ellps="WGS84")


def cut_chips(
    source: Path, longitude: np.ndarray, latitude: np.ndarray, metres: float, pixels: int
) -> Iterator[Image.Image | None]:
    """A chip centred on each point, or None where the imagery does not cover it."""
    paths = (
        sorted(p for p in source.rglob("*") if p.suffix.lower() in SUFFIXES)
        if source.is_dir()
        else [source]
    )
    if not source.exists() or not paths:
        raise InputError(f"There is no GeoTIFF at {source}.")
    corners = _corners(longitude, latitude, metres)
    sheets_of_chip: list[list[tuple[_Sheet, np.ndarray]]] = [[] for _ in longitude]
    for sheet in map(_Sheet, paths):
        for chip, frame in sheet.frames(corners):
            sheets_of_chip[chip].append((sheet, frame))
    # A county has more sheets than a process may hold open.
    opened = lru_cache(OPEN_FILES)(_open)
    for sheets in sheets_of_chip:
        chip_pixels, covered = (
            np.zeros((pixels, pixels, 3), "uint8"),
            np.zeros((pixels, pixels), bool),
        )
        for sheet, frame in sheets:
            colours, valid = sheet.cut(opened(sheet.path), frame, pixels)
            chip_pixels[valid & ~covered] = colours[valid & ~covered]
            covered |= valid
        usable = covered[pixels // 2, pixels // 2] and covered.mean() >= LEAST_COVERED
        yield (
            Image.fromarray(chip_pixels)
            if usable and np.ptp(chip_pixels[covered], axis=0).any()
            else None
        )


def _corners(longitude: np.ndarray, latitude: np.ndarray, metres: float) -> np.ndarray:
    """Longitude and latitude of the north-west, north-east and south-west corners."""
    reach = np.full(len(longitude), metres / math.sqrt(2))
    corners = [
        _EARTH.fwd(longitude, latitude, np.full_like(reach, b), reach)[:2] for b in (315, 45, 225)
    ]
    return np.transpose(corners, (1, 2, 0))


def _open(path: Path) -> rasterio.DatasetReader:
    try:
        with warnings.catch_warnings(action="ignore", category=NotGeoreferencedWarning):
            return rasterio.open(path.resolve(), driver="GTiff")
    except RasterioError as error:
        raise InputError(f"{path.name} cannot be read as a GeoTIFF.") from error


class _Sheet:
    def __init__(self, path: Path) -> None:
        self.path = path

    def frames(self, corners: np.ndarray) -> Iterator[tuple[int, np.ndarray]]:
        """Each chip that touches the sheet, with its three corners as column and row."""
        with _open(self.path) as dataset:
            if dataset.crs is None:
                raise InputError(
                    f"{self.path.name} does not say where it lies. Export it with its coordinate "
                    "system."
                )
            x, y = _to_crs(dataset.crs.to_wkt()).transform(*corners)
            with np.errstate(invalid="ignore"):
                frames = np.stack(~dataset.transform @ (x, y), axis=-1)
                low, high = _extent(frames)
            touching = ((high > 0) & (low < (dataset.width, dataset.height))).all(axis=1)
        return zip(np.flatnonzero(touching).tolist(), frames[touching], strict=True)

    def cut(
        self, dataset: rasterio.DatasetReader, frame: np.ndarray, pixels: int
    ) -> tuple[np.ndarray, np.ndarray]:
        low, high = _extent(frame)
        low = np.maximum(np.floor(low) - 2, 0).astype(int)
        size = np.minimum(np.ceil(high) + 2, (dataset.width, dataset.height)).astype(int) - low
        across, down = (frame[1] - frame[0]) / pixels, (frame[2] - frame[0]) / pixels
        # Finer imagery is averaged down first, since an affine transform only samples.
        shape = np.ceil(size / max(min(np.hypot(*across), np.hypot(*down)), 1)).astype(int)
        bands, valid = self._read(
            dataset, Window(*low, *size), (shape[1], shape[0]), self._is_alpha_real
        )
        colours = self._to_rgb(dataset, bands)
        matrix = np.column_stack([across, down, frame[0] - low]) * (shape / size)[:, None]

        def turned(values: np.ndarray, resample: Image.Resampling) -> np.ndarray:
            affine = Image.Transform.AFFINE
            return np.asarray(
                Image.fromarray(values).transform(
                    (pixels, pixels), affine, matrix.ravel().tolist(), resample
                )
            )

        return turned(colours, Image.Resampling.BILINEAR), turned(valid, Image.Resampling.NEAREST)

    def _read(
        self,
        dataset: rasterio.DatasetReader,
        window: Window | None,
        shape: tuple[int, int],
        use_alpha: bool,
    ) -> tuple[np.ndarray, np.ndarray]:
        kinds = dataset.colorinterp
        colour = [ColorInterp.red, ColorInterp.green, ColorInterp.blue]
        if set(colour) <= set(kinds):
            indexes = [kinds.index(kind) + 1 for kind in colour]
        else:
            indexes = [1, 2, 3] if dataset.count >= 3 else [1]
        resampling = Resampling.nearest if kinds[0] == ColorInterp.palette else Resampling.average
        try:
            bands = dataset.read(indexes, window=window, out_shape=shape, resampling=resampling)
            valid = np.ones(shape, bool)
            if use_alpha or dataset.nodata is not None or ColorInterp.alpha not in kinds:
                with warnings.catch_warnings(action="ignore"):
                    valid = dataset.read_masks(indexes, window=window, out_shape=shape).any(axis=0)
        except RasterioError as error:
            raise InputError(f"{self.path.name} is cut off or damaged.") from error
        return bands, valid & np.isfinite(bands).all(axis=0)

    def _to_rgb(self, dataset: rasterio.DatasetReader, bands: np.ndarray) -> np.ndarray:
        if dataset.colorinterp[0] == ColorInterp.palette:
            palette = dataset.colormap(1)
            return np.array([palette[index][:3] for index in range(len(palette))], "uint8")[
                bands[0]
            ]
        if bands.dtype != "uint8":
            bands = np.interp(np.nan_to_num(bands), self._levels, (0, 255)).astype("uint8")
        return np.ascontiguousarray(
            np.broadcast_to(bands, (3, *bands.shape[1:])).transpose(1, 2, 0)
        )

    @cached_property
    def _is_alpha_real(self) -> bool:
        """True alpha is nearly all clear or solid. NAIP tags its infrared band as alpha."""
        with _open(self.path) as dataset:
            if ColorInterp.alpha not in dataset.colorinterp:
                return False
            alpha = dataset.read(
                dataset.colorinterp.index(ColorInterp.alpha) + 1, out_shape=_overview(dataset)
            )
        return bool(np.isin(alpha, (0, alpha.max())).mean() > 0.9)

    @cached_property
    def _levels(self) -> np.ndarray:
        """One stretch for the whole sheet, so that dark and bright parcels stay so."""
        with _open(self.path) as dataset:
            bands, valid = self._read(dataset, None, _overview(dataset), self._is_alpha_real)
        return np.percentile(bands[:, valid], (1, 99)) if valid.any() else np.array([0, 1])


@lru_cache
def _to_crs(wkt: str) -> Transformer:
    return Transformer.from_crs(WGS84, wkt, always_xy=True)


def _overview(dataset: rasterio.DatasetReader) -> tuple[int, int]:
    return min(dataset.height, OVERVIEW_PIXELS), min(dataset.width, OVERVIEW_PIXELS)


def _extent(frames: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    fourth = frames[..., 1:2, :] + frames[..., 2:3, :] - frames[..., 0:1, :]
    corners = np.concatenate([frames, fourth], axis=-2)
    return corners.min(axis=-2), corners.max(axis=-2)
