import io
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import ExifTags, Image

from imagery.core.exif import CameraPose
from imagery.core.pictures import inspect_picture, open_rgb, to_jpeg
from parcelsight.errors import InputError


def jpeg(**tags):
    image, exif, file = Image.new("RGB", (80, 40), "blue"), Image.Exif(), io.BytesIO()
    image.paste("red", (0, 0, 40, 40))
    exif.update({ExifTags.Base[name]: value for name, value in tags.items()})
    image.save(file, "JPEG", exif=exif)
    return file.getvalue()


def gps(latitude, longitude):
    return {1: "N", 2: latitude, 3: "W", 4: longitude}


def test_a_turned_photo_is_upright_and_zeros_are_no_location():
    data = jpeg(Orientation=6, GPSInfo=gps((0, 0, 0), (0, 0, 0)))
    upright = open_rgb(data, 1000)
    assert upright.size == (40, 80)
    assert upright.getpixel((20, 10))[0] > 200
    assert inspect_picture(data).pose is None


def test_a_served_copy_forgets_where_it_was_taken():
    data = jpeg(GPSInfo=gps((42, 30, 0), (93, 15, 0)))
    assert inspect_picture(data).pose == CameraPose(-93.25, 42.5)
    assert not Image.open(io.BytesIO(to_jpeg(open_rgb(data, 1000)))).getexif()


@pytest.mark.parametrize("data", [b"", b"not a picture", jpeg()[:-40]])
def test_a_damaged_file_is_refused(data):
    with pytest.raises(InputError, match="damaged"):
        inspect_picture(data)


@given(st.dictionaries(st.integers(30, 190), st.integers(0, 255), max_size=4))
def test_garbled_tags_give_a_picture_or_a_clear_refusal(changes):
    data = bytearray(jpeg(Orientation=6, GPSInfo=gps((42, 30, 0), (93, 15, 0))))
    for place, value in changes.items():
        data[place] = value
    with suppress(InputError):
        camera = inspect_picture(bytes(data)).pose
        assert camera is None or abs(camera.latitude) <= 90


def test_a_phone_gives_its_direction_and_its_error(real_data):
    camera = inspect_picture((real_data / "camera_files/IMG_5195.HEIC").read_bytes()).pose
    assert (camera.latitude, camera.heading, camera.error) == pytest.approx(
        (39.05, 348, 38.8), 1e-3
    )
    assert camera.is_magnetic


def test_real_camera_files_open(real_data):
    for path in (real_data / "camera_files").iterdir():
        assert inspect_picture(path.read_bytes()).format
        assert np.asarray(open_rgb(path.read_bytes(), 100)).std() > 10, path.name
    turned = [
        np.asarray(open_rgb(p.read_bytes(), 100).resize((30, 20)), float)
        for p in real_data.glob("camera_files/landscape_*")
    ]
    assert np.abs(turned - turned[0]).mean() < 5
