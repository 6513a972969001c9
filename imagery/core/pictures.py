"""Opens pictures as cameras write them, upright and in RGB."""

import hashlib
import io
import struct
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date

import numpy as np
import pillow_heif
from PIL import Image, ImageOps

from imagery.core.exif import CameraPose, read_day, read_pose
from parcels.core import limits
from parcelsight.errors import InputError

SUFFIXES = {".jpg", ".jpeg", ".jfif", ".png", ".webp", ".heic", ".heif", ".hif", ".avif", ".tif",
            ".tiff", ".bmp"}  # fmt: skip
# Pillow would otherwise open by content formats that call outside programs.
FORMATS = ["JPEG", "PNG", "WEBP", "HEIF", "AVIF", "TIFF", "BMP"]
SMALLEST_SIDE = 16
JPEG_QUALITY = 90
FINGERPRINT_SIDE = 12
# A JPEG that is decoded much smaller gains a margin, which would shift its fingerprint.
_FINGERPRINT_FROM = 256
_DAMAGE = (OSError, ValueError, TypeError, SyntaxError, EOFError, RuntimeError, struct.error)

pillow_heif.register_heif_opener()
# Pillow only warns above this, and refuses above twice as much.
Image.MAX_IMAGE_PIXELS = limits.JPEG_PIXELS.most // 2
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)
# It also warns of each odd tag, and goes on without it.
warnings.filterwarnings("ignore", category=UserWarning, module="PIL")


@dataclass(frozen=True)
class PictureFile:
    data: bytes
    digest: str
    format: str
    fingerprint: bytes
    taken: date | None
    pose: CameraPose | None


def inspect_picture(data: bytes) -> PictureFile:
    """Decodes the whole picture, so that a damaged one is found before it is stored."""
    with opened(data) as image:
        if min(image.size) < SMALLEST_SIDE:
            raise InputError(f"The picture is under {SMALLEST_SIDE} pixels wide or high.")
        kind = (image.format or "").lower().replace("mpo", "jpeg")
        if kind not in ("jpeg", "heif"):
            limits.PICTURE_PIXELS.check(image.width * image.height, "The picture")
        exif = image.getexif()
        camera = read_day(exif), read_pose(exif)
    return PictureFile(data, digest_of(data), kind, fingerprint_of(data), *camera)


def pose_of(data: bytes) -> CameraPose | None:
    with opened(data) as image:
        return read_pose(image.getexif())


def digest_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def fingerprint_of(data: bytes) -> bytes:
    """A tiny copy, which hardly changes when the picture is resized or saved again."""
    size = (FINGERPRINT_SIDE, FINGERPRINT_SIDE)
    return open_rgb(data, _FINGERPRINT_FROM).resize(size, Image.Resampling.BILINEAR).tobytes()


def square_pixels(data: bytes, side: int) -> np.ndarray:
    """The picture as an encoder takes it."""
    return np.asarray(open_rgb(data, side).resize((side, side), Image.Resampling.BICUBIC))


def open_rgb(data: bytes, at_least: int) -> Image.Image:
    """The picture, which a JPEG decoder may shrink as long as each side keeps `at_least`."""
    with opened(data) as upright:
        upright.draft("RGB", (at_least, at_least))
        ImageOps.exif_transpose(upright, in_place=True)
    if upright.mode.startswith(("I", "F")):
        # Converting would clip everything above 255 to white.
        levels = np.asarray(upright, dtype="float32")
        upright = Image.fromarray((levels.clip(0) * 255 / max(levels.max(), 1)).astype("uint8"))
    return upright.convert("RGB")


def open_within(data: bytes, longest: int, at_least: int) -> Image.Image:
    """As `open_rgb`, with no side above `longest`."""
    image = open_rgb(data, at_least)
    image.thumbnail((longest, longest))
    return image


def to_jpeg(image: Image.Image) -> bytes:
    """Pixels alone: no EXIF, so no camera's location or owner."""
    buffer = io.BytesIO()
    Image.fromarray(np.asarray(image)).save(buffer, "JPEG", quality=JPEG_QUALITY)
    return buffer.getvalue()


@contextmanager
def opened(data: bytes) -> Iterator[Image.Image]:
    """Pillow reads lazily, so damage may show anywhere in the block."""
    try:
        yield Image.open(io.BytesIO(data), formats=FORMATS)
    except Image.DecompressionBombError as error:
        raise InputError(limits.JPEG_PIXELS.refusal("The picture")) from error
    except Image.UnidentifiedImageError as error:
        raise InputError("The file is not a picture, or is damaged.") from error
    except _DAMAGE as error:
        raise InputError(f"The picture is damaged: {error}.") from error
