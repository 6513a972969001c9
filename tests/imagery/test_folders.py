from importlib import import_module

import numpy as np
import pytest
from django.apps import apps
from PIL import Image

from imagery.models import Photo, Picture, Vector
from imagery.services.vectors import load_pictures
from operations.core.town.facades import draw_facade
from parcels.core import limits
from parcels.models import Jurisdiction
from parcelsight.errors import InputError
from tests.helpers import run
from tests.imagery.photos import OTHER_ENCODER, SMALL_ENCODER, facade, saved, zipped

pytestmark = pytest.mark.django_db


@pytest.fixture
def folder(tmp_path, write):
    run("import_data", write("id,rooms\n12,1\n12-3,1\n007,1\nA B,1\n"))
    (tmp_path / "photos").mkdir()
    return tmp_path / "photos"


def draw(folder, *names):
    for seed, name in enumerate(names):
        (folder / name).parent.mkdir(exist_ok=True)
        draw_facade("A", 1, 100, np.random.default_rng(seed)).save(folder / name)


def attached():
    return {photo.source: photo.parcel.account for photo in Photo.objects.all()}


def test_the_longest_id_that_starts_a_name_wins(folder):
    names = {
        "12.jpg": "12",
        "12-3_front.JPG": "12-3",
        "12front.png": "12",
        "7 (2).webp": "007",
        "A B/IMG_1.jpg": "A B",
    }
    draw(folder, *names, "123.jpg")
    summary = run("import_photos", folder)
    assert attached() == names
    assert summary["skipped_files"][0]["files"] == "123.jpg"


def test_a_corrupt_file_is_listed_and_the_rest_imported(folder):
    draw(folder, "12.jpg", "007.jpg")
    (folder / "007.jpg").write_bytes((folder / "007.jpg").read_bytes()[:2000])
    summary = run("import_photos", folder)
    assert (summary["read"], summary["added"], summary["skipped"]) == (2, 1, 1)
    assert "damaged" in summary["skipped_files"][0]["reason"]
    (folder / "12.jpg").unlink()
    with pytest.raises(InputError, match="007.jpg: The picture is damaged"):
        run("import_photos", folder)
    assert attached() == {"12.jpg": "12"}


def test_a_manifest_gives_ids_grades_and_dates_and_cannot_leave_the_folder(folder, write):
    draw(folder, "x.jpg", "sub/y.jpg", "unlisted.jpg", "../outside.jpg")
    manifest = write(
        "File;ID;Grade;Taken\nX.JPG;7;Poor;31.01.2020\nsub\\y.jpg;12;;\n../outside.jpg;12;;\nx.jpg;99;;\n",
        "m.csv",
    )
    summary = run("import_photos", folder, "--manifest", manifest)
    assert attached() == {"x.jpg": "007", "sub/y.jpg": "12"}
    assert (summary["skipped"], summary["not_in_manifest"]) == (2, 1)

    assert (
        run("import_photos", folder, "--manifest", write("file,id\nx.jpg,007\n", "m.csv"))[
            "unchanged"
        ]
        == 1
    )
    kept = Photo.objects.get(source="x.jpg")
    assert (kept.grade, str(kept.taken)) == ("C", "2020-01-31")


def test_a_name_with_accents_from_a_mac_matches_the_manifest(folder, write):
    draw(folder, "fac\u0327ade.jpg")
    run("import_photos", folder, "--manifest", write("file,id\nfaçade.jpg,12\n", "m.csv"))
    assert attached() == {"façade.jpg": "12"}


def test_zips_and_nested_folders_account_for_every_file(folder, write):
    run("import_data", write("id,rooms\n55-100,1\n"))
    one, two, three, four = (saved(facade(seed)) for seed in range(4))
    members = {
        "May\\12_side.jpg": one,
        "../../007.jpg": two,
        "55-100/2024/back/IMG_1.jpg": three,
        "__MACOSX/._12.jpg": b"fork",
        "12-3.jpg": b"text",
        "more.zip": zipped({"12.jpg": one}),
        "12.mov": b"film",
    }
    write(zipped(members), "photos/day.zip")
    write(zipped({"IMG_2.jpg": four}), "photos/55-100.ZIP")
    write(zipped(members)[:3000], "photos/cut.zip")
    summary = run("import_photos", folder)
    assert attached() == {
        "day.zip/May/12_side.jpg": "12",
        "day.zip/../../007.jpg": "007",
        "day.zip/55-100/2024/back/IMG_1.jpg": "55-100",
        "55-100.ZIP/IMG_2.jpg": "55-100",
    }
    assert {each["files"] for each in summary["skipped_files"]} == {
        "day.zip/12-3.jpg",
        "day.zip/more.zip",
        "cut.zip",
    }
    assert (summary["read"], summary["not_pictures"]) == (7, "day.zip/12.mov")
    manifest = write("file,id,grade\nMay/12_side.jpg,12,C\n", "m.csv")
    assert run("import_photos", folder / "day.zip", "--manifest", manifest)["updated"] == 1


def test_a_zip_past_the_limits_is_refused(folder, write, monkeypatch):
    monkeypatch.setattr(limits, "EXPANSION_ALLOWANCE", 2**20)
    with pytest.raises(InputError, match="limit of 20 times its size"):
        run("import_photos", write(zipped({"12.bmp": bytes(2**21)}), "a.zip"))
    monkeypatch.setattr(limits.ZIP_MEMBERS, "most", 1)
    with pytest.raises(InputError, match="limit of 1 files"):
        run("import_photos", write(zipped({"12.jpg": b"", "007.jpg": b""}), "a.zip"))


def test_copies_are_grouped_also_once_a_migration_has_fingerprinted_them(folder):
    facade(0).save(folder / "007.jpg")
    facade(0).reduce(2).save(folder / "12.png")
    facade(1).save(folder / "12-3.jpg")
    run("import_photos", folder)
    Picture.objects.filter(format="png").update(fingerprint=None)
    import_module("imagery.migrations.0004_fingerprint_every_photo").add_fingerprints(apps, None)
    groups = load_pictures(Jurisdiction.objects.get(), "photo", SMALL_ENCODER).shown[
        "duplicate_group"
    ]
    assert groups[0] == groups[1] != groups[2]


def test_a_picture_is_stored_and_encoded_once_for_each_encoder(folder):
    draw(folder, "12.jpg", "007.jpg")
    (folder / "12-3.jpg").write_bytes((folder / "12.jpg").read_bytes())
    run("import_photos", folder)
    assert (Photo.objects.count(), Picture.objects.count()) == (3, 2)
    assert run("extract_features", "--encoder", SMALL_ENCODER)["encoded"] == 2
    assert run("extract_features")["encoded"] == 0
    assert run("extract_features", "--encoder", OTHER_ENCODER)["encoded"] == 2
    assert run("extract_features")["photo"]["encoder"] == OTHER_ENCODER
    assert Vector.objects.count() == 4
    first, second = (
        load_pictures(Jurisdiction.objects.get(), "photo", name).vectors
        for name in (SMALL_ENCODER, OTHER_ENCODER)
    )
    assert len(first) == len(second) == 3
    assert not np.array_equal(first, second)


def test_the_pretrained_encoder_finds_houses_more_alike_than_noise(folder):
    draw(folder, "007.jpg", "12.jpg")
    Image.fromarray(np.random.default_rng(0).integers(0, 255, (200, 200, 3), "uint8")).save(
        folder / "12-3.jpg"
    )
    run("import_tiles", folder)
    likeness = np.corrcoef(
        load_pictures(Jurisdiction.objects.get(), "aerial", "dinov2-small-168").vectors
    )
    assert likeness[0, 1] > 0.6 > 0.4 > likeness[0, 2]
