"""A street that runs east, 14 m wide, with lots of 20 by 35 m on both sides and behind them."""

import numpy as np
import pandas as pd
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

from imagery.core.exif import CameraPose
from imagery.core.geotag_matching import match_geotag
from imagery.models import Photo
from tests.helpers import read_csv, run
from tests.imagery.photos import facade, photo_from, saved

ORIGIN, SCALE = np.array([-93.6, 42.0]), np.array([82_851, 111_073])
ROWS = {"north": (7, 42), "south": (-42, -7), "behind": (42, 77)}


def degrees(east, north):
    return tuple(ORIGIN + np.array([east, north]) / SCALE)


def lot(west, south, east, north):
    return shapely.box(*degrees(west, south), *degrees(east, north))


LOTS = pd.Series(
    {
        f"{row}{n}": lot(20 * n, south, 20 * n + 20, north)
        for row, (south, north) in ROWS.items()
        for n in range(5)
    }
)


def seen(east, north, lots=LOTS, **camera):
    return match_geotag(CameraPose(*degrees(east, north), **camera), lots)


@pytest.mark.parametrize(
    ("east", "north", "heading", "expected"),
    [
        (50, 0, 2, "north2"),
        (50, 0, 180, "south2"),
        # From the far pavement, which the outline of the nearest parcel takes in.
        (50, -8, 358, "north2"),
        (50, 12, 5, "north2"),
        (50, 25, None, "north2"),
    ],
)
def test_the_parcel_in_front_is_matched(east, north, heading, expected):
    assert seen(east, north, heading=heading).id == expected


@pytest.mark.parametrize(
    ("east", "north", "camera", "rivals"),
    [
        (50, 5, {}, ["north2", "south2"]),
        (40, 0, {"heading": 1}, ["north1", "north2"]),
        (50, 0, {"heading": 1, "error": 40}, ["north1", "north2", "north3"]),
        (50, 35, {"heading": 1}, ["north2", "behind2"]),
    ],
)
def test_a_doubt_is_listed_with_its_candidates(east, north, camera, rivals):
    sighting = seen(east, north, **camera)
    assert sighting.id is None
    assert set(rivals) <= set(sighting.candidates.split(", "))


def test_accounts_on_one_outline_are_a_doubt_and_a_lone_point_is_not():
    flats = pd.concat([LOTS, pd.Series({"flat": LOTS["north2"]})])
    assert seen(50, 0, flats, heading=1).candidates.startswith("north2, flat")
    assert seen(0, 0, pd.Series({"farm": shapely.Point(degrees(5, 20))})).id == "farm"


@given(st.integers(0, 4), st.floats(-4, 4), st.floats(-7, 7), st.floats(-15, 15), st.booleans())
def test_an_inexact_camera_never_gives_the_wrong_parcel(n, aside, north, turn, has_compass):
    heading = turn % 360 if has_compass else None
    assert seen(20 * n + 10 + aside, north, heading=heading).id in (None, f"north{n}")


@pytest.mark.django_db
def test_photos_without_ids_are_matched_or_listed(tmp_path, write):
    lots = pd.concat([LOTS, pd.Series({"2024": lot(2000, 0, 2020, 35)})])
    run("import_data", write(pd.DataFrame({"id": lots.index, "geometry": shapely.to_wkt(lots)})))
    files = {
        "IMG_1.jpg": photo_from(*degrees(50, 0), 1, GPSImgDirection=180.0),
        "2024/IMG_2.jpg": photo_from(*degrees(10, 25), 2),
        "2024-05-01 10.15.00.jpg": photo_from(*degrees(30, 25), 3),
        "north4_front.jpg": photo_from(*degrees(2010, 20), 4),
        "street.jpg": photo_from(*degrees(50, 0), 5),
        "holiday.jpg": photo_from(11.88, 43.46, 6),
        "plain.jpg": saved(facade(7)),
    }
    (tmp_path / "photos/2024").mkdir(parents=True)
    for name, data in files.items():
        write(data, f"photos/{name}")
    summary = run("import_photos", tmp_path / "photos")
    assert dict(Photo.objects.values_list("source", "parcel__account")) == {
        "IMG_1.jpg": "south2",
        "2024/IMG_2.jpg": "north0",
        "2024-05-01 10.15.00.jpg": "north1",
        "north4_front.jpg": "north4",
    }
    assert (summary["matched_by_gps"], summary["taken_far_from_parcel"]) == (3, "north4_front.jpg")
    skipped = read_csv(summary["skipped_file"]).set_index("file")
    assert "no stored parcel" in skipped.loc["holiday.jpg", "problem"]
    assert "no GPS position" in skipped.loc["plain.jpg", "problem"]
    assert "south2" in skipped.loc["street.jpg", "candidates"]

    skipped.loc["street.jpg", "id"] = "south2"
    completed = write(skipped.reset_index(), "completed.csv")
    assert run("import_photos", tmp_path / "photos", "--manifest", completed)["added"] == 1
