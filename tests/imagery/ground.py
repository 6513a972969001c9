"""Generated orthophotos, and a check of where a chip lies that shares no code with the product."""

import numpy as np
import rasterio
from PIL import Image
from pyproj import Geod, Transformer
from rasterio.transform import Affine, from_bounds
from rasterio.warp import Resampling, reproject
from scipy.signal import fftconvolve

from imagery.core.aerial.cutting import Chip, cut_chip
from imagery.core.aerial.sources import open_source
from imagery.core.aerial.sources.base import Access
from imagery.core.pictures import open_rgb

CENTRE = (-73.95, 40.72)


def beside(east, north, origin=CENTRE):
    way, reach = np.degrees(np.arctan2(east, north)), np.hypot(east, north)
    return Geod(ellps="WGS84").fwd(*origin, way, reach)[:2]


def textured(side=600, seed=0):
    coarse = np.random.default_rng(seed).integers(40, 160, (side // 6, side // 6, 3), "uint8")
    return np.array(Image.fromarray(coarse).resize((side, side))).transpose(2, 0, 1)


def write_sheet(path, crs="EPSG:32618", pixel=0.3, bands=None, columns=None, **profile):
    """Ground around `CENTRE`, or only some of its columns."""
    bands = textured() if bands is None else bands
    x, y = Transformer.from_crs(4326, crs, always_xy=True).transform(*CENTRE)
    half, columns = bands.shape[1] / 2 * pixel, columns or slice(0, None)
    transform = Affine(pixel, 0, x - half + columns.start * pixel, 0, -pixel, y + half)
    part = bands[:, :, columns]
    profile = {"crs": crs, "transform": transform, "dtype": part.dtype} | profile
    with rasterio.open(path, "w", "GTiff", *part.shape[::-1], **profile) as sheet:
        sheet.write(part)
    return path


def render(path, crs, box, width, height):
    """A part of a sheet as RGBA, drawn by GDAL."""
    with rasterio.open(path) as sheet:
        bands = sheet.read([1, 2, 3] if sheet.count >= 3 else [1, 1, 1]).astype("float32")
        bands *= 1 if sheet.dtypes[0] == "uint8" else 250 / np.percentile(bands, 99)
        drawn = np.full((3, height, width), np.nan, "float32")
        reproject(
            bands,
            drawn,
            src_transform=sheet.transform,
            src_crs=sheet.crs,
            dst_transform=from_bounds(*box, width, height),
            dst_crs=crs,
            dst_nodata=np.nan,
            resampling=Resampling.bilinear,
        )
    rgba = [*np.nan_to_num(drawn).clip(0, 250), 255 * ~np.isnan(drawn[0])]
    return Image.fromarray(np.dstack(rgba).astype("uint8"))


def chip_from(source, place=CENTRE, metres=40, pixels=96, **access):
    chip = cut_chip(open_source(str(source), Access(**access)), Chip(0, *place, metres, pixels))
    assert chip.failure is None
    return open_rgb(chip.data, pixels) if chip.data else None


def assert_in_place(chip, path, place=CENTRE, metres=40):
    """Each quarter is matched by itself, so that a wrong size or turn shows too."""
    local, half = f"+proj=aeqd +lon_0={place[0]} +lat_0={place[1]} +datum=WGS84", metres / 2
    true = render(path, local, (-half, -half, half, half), *chip.size)
    side = chip.width // 2
    for box in [(x, y, x + side, y + side) for x in (0, side) for y in (0, side)]:
        first, second = (np.asarray(p.convert("L").crop(box), float) for p in (chip, true))
        first, second = ((grey - grey.mean()) / grey.std() for grey in (first, second))
        match = fftconvolve(first, second[::-1, ::-1]) / first.size
        assert np.unravel_index(match.argmax(), match.shape) == (side - 1, side - 1)
        assert match.max() > 0.9
