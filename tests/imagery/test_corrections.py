"""What people say of a photo outlasts imports, and stock pictures count for nothing."""

from datetime import date

import pandas as pd
import pytest
from PIL import ExifTags, Image

from condition.services.grading import photo_grades
from imagery.models import Photo
from parcels.models import Jurisdiction, Role
from tests.helpers import client_with, run
from tests.imagery.photos import facade, saved

pytestmark = pytest.mark.django_db
ROLL = """id,address,lon,lat
434,9 Oak Rd,-93.60,42
2024,434 N MAIN ST,-93.61,42
7,12 Pine Ln,-93.62,42
8,12 Pine Ln,-93.62,42
9,12 Pine Ln,-93.62,42
"""


@pytest.fixture
def folder(tmp_path, write):
    run("import_data", write(ROLL), "--jurisdiction=elm")
    (tmp_path / "photos").mkdir()
    return tmp_path / "photos"


@pytest.fixture
def change(folder):
    client = client_with(Role.ANALYST, "elm")

    def change(id, deed="save", **fields):
        photo = Photo.objects.get(parcel__account=id)
        fields = {"taken": photo.taken or "", "grade": photo.grade} | fields
        fields |= {"action": "correct_photo", "photo": photo.pk, "deed": deed}
        return client.post(f"/j/elm/parcels/{id}/", fields, follow=True)

    return change


def shoot(folder, name, seed=0, taken="2020:01:02 10:00:00"):
    exif = Image.Exif()
    exif[ExifTags.IFD.Exif] = {ExifTags.Base.DateTimeOriginal: taken}
    (folder / name).write_bytes(saved(facade(seed), exif=exif))


def counted():
    elm = Jurisdiction.objects.get()
    return set(
        elm.parcels.filter(pk__in=photo_grades(elm, None).index).values_list("account", flat=True)
    )


def test_a_name_is_an_address_or_a_date_before_it_is_an_id(folder):
    names = [
        "434 North Main Street (2).jpg",
        "2024-05-01.jpg",
        "434 front.jpg",
        "12 Pine Ln.jpg",
        "7 Oak Rd.jpg",
    ]
    for seed, name in enumerate(names):
        shoot(folder, name, seed)
    (folder / "notes.txt").write_text("x")
    preview = run("import_photos", folder, "--dry-run")
    assert not Photo.objects.exists()
    summary = run("import_photos", folder)
    stored = dict(Photo.objects.values_list("source", "parcel__account"))
    assert stored == {names[0]: "2024", names[2]: "434"}
    assert {row["file"]: row["id"] for row in preview["files"] if not row["problem"]} == stored
    left_out = pd.read_csv(summary["skipped_file"]).set_index("file")
    assert set(left_out.index) == {*names, "notes.txt"} - set(stored)
    assert left_out.loc["12 Pine Ln.jpg", "candidates"] == "7, 8, 9"


@pytest.mark.parametrize("answer", ["C", "X"])
def test_a_second_import_undoes_no_answer_and_no_date(folder, write, change, answer):
    shoot(folder, "434.jpg")
    manifest = write("file,id,grade,taken\n434.jpg,434,A,2023-03-04\n", "list.csv")
    run("import_photos", folder, "--manifest", manifest)
    assert run("import_photos", folder)["unchanged"] == 1
    assert Photo.objects.get().taken == date(2023, 3, 4)
    change("434", grade=answer, taken="2022-02-02")
    assert run("import_photos", folder, "--manifest", manifest)["unchanged"] == 1
    assert Photo.objects.values_list("grade", "taken").get() == (
        answer.strip("X"),
        date(2022, 2, 2),
    )


def test_a_photo_is_moved_removed_and_restored_whatever_is_imported_again(folder, change):
    shoot(folder, "434.jpg")
    run("import_photos", folder)
    assert "No parcel has the id" in change("434", parcel="nowhere", grade="C").text
    assert Photo.objects.get().grade == ""
    change("434", parcel="7", grade="C")
    run("import_photos", folder)
    assert (counted(), Photo.objects.get(parcel__account="7").grade) == ({"7"}, "C")
    assert "An analyst removed it." in change("7", "remove").text
    assert counted() == set()
    change("434", "restore")
    assert counted() == {"434"}
    viewer, fields = client_with(Role.VIEWER, "elm", "vera"), {"action": "correct_photo"}
    assert viewer.post("/j/elm/parcels/434/", fields).status_code == 403


def test_one_picture_on_far_parcels_counts_for_nothing_and_on_one_block_for_all(folder, change):
    for id in ("7", "8", "9"):
        shoot(folder, f"{id}.jpg")
    assert run("import_photos", folder)["set_aside"] == []
    for id, width in (("434", 300), ("2024", 320), ("7", 340)):
        facade(5).resize((width, width * 3 // 4)).save(folder / f"{id}_soon.jpg", quality=95)
    (stock,) = run("import_photos", folder)["set_aside"]
    assert (stock["photos"], counted()) == (3, {"7", "8", "9"})
    change("434", "restore")
    run("import_photos", folder)
    assert counted() == {"7", "8", "9", "434"}


def test_a_photo_from_the_future_counts_once_it_is_redated(folder, write, change):
    shoot(folder, "434.jpg")
    manifest = write(f"file,id,taken\n434.jpg,434,{date.today().year + 2}-01-01\n", "list.csv")
    assert (
        "future" in run("import_photos", folder, "--manifest", manifest)["set_aside"][0]["reason"]
    )
    assert counted() == set()
    change("434", taken="2024-01-01")
    assert counted() == {"434"}


def test_a_page_left_open_does_not_revert_a_colleagues_grade(folder, change):
    shoot(folder, "434.jpg")
    run("import_photos", folder)
    opened = change("434").context["pictures"][0]["versions"].split('"')[-2]
    change("434", grade="C")
    assert "Nothing was saved" in change("434", grade="", versions=opened).text
    assert Photo.objects.get().grade == "C"
