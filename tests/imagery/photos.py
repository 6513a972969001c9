"""Generated photos, with the tags that cameras write."""

import io
import zipfile

import numpy as np
from PIL import ExifTags, Image

from operations.core.town.facades import draw_facade

# Real weights, cut down so that they are quick.
SMALL_ENCODER = "dinov2-small:56px:2layers:exact"
OTHER_ENCODER = "dinov2-small:56px:1layers:exact"


def facade(seed):
    return draw_facade("A", 1, 100, np.random.default_rng(seed))


def saved(image, format="JPEG", **options):
    file = io.BytesIO()
    image.save(file, format, **options)
    return file.getvalue()


def zipped(members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return file.getvalue()


def photo_from(longitude, latitude, seed=0, **more):
    exif, tags = Image.Exif(), ExifTags.GPS
    exif[ExifTags.Base.GPSInfo] = {
        tags.GPSLatitudeRef: "S" if latitude < 0 else "N",
        tags.GPSLatitude: _sexagesimal(latitude),
        tags.GPSLongitudeRef: "W" if longitude < 0 else "E",
        tags.GPSLongitude: _sexagesimal(longitude),
        **{tags[name]: value for name, value in more.items()},
    }
    return saved(facade(seed), exif=exif)


def _sexagesimal(angle):
    minutes, seconds = divmod(abs(angle) * 3600, 60)
    return (*divmod(minutes, 60), round(seconds, 4))
