"""When, where and in which direction a camera says that it took a photo."""

import math
from dataclasses import dataclass
from datetime import date, datetime
from typing import Any

from PIL import ExifTags, Image


@dataclass(frozen=True)
class CameraPose:
    longitude: float
    latitude: float
    # The camera's own estimate, in metres.
    error: float | None = None
    # Degrees clockwise from north.
    heading: float | None = None
    is_magnetic: bool = False


def read_day(exif: Image.Exif) -> date | None:
    stamp = exif.get_ifd(ExifTags.IFD.Exif).get(ExifTags.Base.DateTimeOriginal)
    try:
        day = datetime.strptime(str(stamp)[:10].replace("-", ":"), "%Y:%m:%d").date()
    except ValueError:
        return None
    return day if day <= date.today() else None


def read_pose(exif: Image.Exif) -> CameraPose | None:
    tags, gps = ExifTags.GPS, exif.get_ifd(ExifTags.IFD.GPSInfo)
    longitude = _degrees(gps.get(tags.GPSLongitude), gps.get(tags.GPSLongitudeRef))
    latitude = _degrees(gps.get(tags.GPSLatitude), gps.get(tags.GPSLatitudeRef))
    # A camera with no fix writes zeros, or marks its last position as void.
    has_fix = (longitude or latitude) and gps.get(tags.GPSStatus) != "V"
    if not (has_fix and abs(longitude) <= 180 and abs(latitude) <= 90):
        return None
    error, heading = (
        _number(gps.get(tag)) for tag in (tags.GPSHPositioningError, tags.GPSImgDirection)
    )
    return CameraPose(
        longitude,
        latitude,
        error if 0 < error < math.inf else None,
        # A camera with no compass may write zero too.
        heading if 0 < heading <= 360 else None,
        gps.get(tags.GPSImgDirectionRef) == "M",
    )


def _degrees(parts: Any, side: Any) -> float:
    if not isinstance(parts, tuple) or len(parts) != 3:
        return math.nan
    angle = sum(_number(part) / 60**place for place, part in enumerate(parts))
    return -angle if side in ("W", "S") else angle


def _number(value: Any) -> float:
    try:
        return float(value)
    except (TypeError, ValueError, ZeroDivisionError):
        return math.nan
