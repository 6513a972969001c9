"""Opens pictures as cameras write them, upright and in RGB."""

import hashlib
import io
import warnings
from dataclasses import dataclass
from datetime import date, datetime

import numpy as np
import pillow_heif
from PIL import ExifTags, Image, ImageOps

from parcelsight.errors import InputError

SUFFIXES = {".jpg", ".jpeg", ".png", ".webp", ".heic", ".heif", ".avif", ".tif", ".tiff", ".bmp"}
# Pillow would otherwise open by content formats that call outside programs.
FORMATS = ["JPEG", "PNG", "WEBP", "HEIF", "AVIF", "TIFF", "BMP"]
MAX_PICTURE_BYTES = 100 * 2**20
SMALLEST_SIDE = 16
JPEG_QUALITY = 90

pillow_heif.register_heif_opener()
# Pillow warns from 89 megapixels, which phones reach, and refuses from 179.
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)


@dataclass(frozen=True)
class PictureFile:
    data: bytes
    digest: str
    format: str
    taken: date | None
    longitude: float | None
    latitude: float | None


def inspect_picture(data: bytes) -> PictureFile:
    """Decodes the whole picture, so that a damaged one is found before it is stored."""
    open_rgb(data, SMALLEST_SIDE)
    with Image.open(io.BytesIO(data), formats=FORMATS) as image:
        if min(image.size) < SMALLEST_SIDE:
            raise InputError(f"The picture is under {SMALLEST_SIDE} pixels wide or high.")
        exif, kind = image.getexif(), (image.format or "").lower().replace("mpo", "jpeg")
        return PictureFile(
            data, hashlib.sha256(data).hexdigest(), kind, _taken(exif), *_place(exif)
        )


def open_rgb(data: bytes, at_least: int) -> Image.Image:
    """The picture, which a JPEG decoder may shrink as long as each side keeps `at_least`."""
    try:
        image = Image.open(io.BytesIO(data), formats=FORMATS)
        image.draft("RGB", (at_least, at_least))
        upright = ImageOps.exif_transpose(image)
    except Image.DecompressionBombError as error:
        raise InputError("The picture has more than 178 million pixels.") from error
    except Image.UnidentifiedImageError as error:
        raise InputError("The file is not a picture, or is damaged.") from error
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError) as error:
        raise InputError(f"The picture is damaged: {error}.") from error
    if upright.mode.startswith(("I", "F")):
        # Converting would clip everything above 255 to white.
        levels = np.asarray(upright, dtype="float32")
        upright = Image.fromarray((levels.clip(0) * 255 / max(levels.max(), 1)).astype("uint8"))
    return upright.convert("RGB")


def to_jpeg(image: Image.Image) -> bytes:
    """Pixels alone: no EXIF, so no camera's location or owner."""
    buffer = io.BytesIO()
    Image.fromarray(np.asarray(image)).save(buffer, "JPEG", quality=JPEG_QUALITY)
    return buffer.getvalue()


def _taken(exif: Image.Exif) -> date | None:
    stamp = exif.get_ifd(ExifTags.IFD.Exif).get(ExifTags.Base.DateTimeOriginal)
    try:
        day = datetime.strptime(str(stamp)[:10], "%Y:%m:%d").date()
    except ValueError:
        return None
    return day if day <= date.today() else None


def _place(exif: Image.Exif) -> tuple[float | None, float | None]:
    tags, gps = ExifTags.GPS, exif.get_ifd(ExifTags.IFD.GPSInfo)
    try:
        longitude, latitude = (
            float(np.dot([float(part) for part in gps[angle]], [1, 1 / 60, 1 / 3600]))
            * (-1 if gps.get(side) in ("W", "S") else 1)
            for angle, side in [
                (tags.GPSLongitude, tags.GPSLongitudeRef),
                (tags.GPSLatitude, tags.GPSLatitudeRef),
            ]
        )
    except (KeyError, TypeError, ValueError, ZeroDivisionError):
        return None, None
    # A camera with no fix writes zeros.
    known = (longitude or latitude) and abs(longitude) <= 180 and abs(latitude) <= 90
    return (longitude, latitude) if known else (None, None)
