import io
import re

import numpy as np
import pytest
from django.contrib.auth.models import User
from PIL import Image

from condition.models import ConditionModelRecord, Dismissal
from condition.services import labelling
from imagery.core.pictures import to_jpeg
from imagery.models import Photo
from operations.core.town.facades import draw_facade
from parcels.models import AuditEntry, Role
from tests.browser import log_in, watched_page
from tests.helpers import client_with, exported, run


@pytest.fixture
def street(tmp_path, write):
    ids = [f"p{n}" for n in range(6)]
    roll = write("id,year_built\n" + "".join(f"{id},1980\n" for id in ids))
    run("import_data", roll, "--jurisdiction=street")
    for seed, id in enumerate(ids):
        draw_facade("AC"[seed % 2], 1, 120, np.random.default_rng(seed)).save(
            tmp_path / f"{id}.jpg"
        )
    run("import_photos", tmp_path)


def press(page, keys):
    for key in keys:
        page.locator("#photo:visible").evaluate("photo => photo.decode()")
        page.keyboard.press(key)


def test_photos_are_graded_by_keyboard_under_the_analysts_name(live_server, street):
    client_with(Role.ANALYST, "street", "ann")
    user = User.objects.get()
    user.set_password("secret")
    user.save()
    run("extract_features")
    with watched_page(live_server.url) as page:
        log_in(page, f"{live_server.url}/j/street/grading/", "ann", "secret")
        page.route(
            "**/grading/*/",
            lambda sent: (
                sent.fulfill(status=202) if sent.request.method == "POST" else sent.continue_()
            ),
        )
        press(page, "aC")
        page.locator("#trouble", has_text=re.compile(r"Not saved yet: parcel p., p.")).wait_for()
        page.unroute_all()
        press(page, "u2xsca")
        page.wait_for_selector("#finished:visible")
        page.wait_for_selector("[data-grade=A] output:text('2')")
        assert page.locator(".answer output").all_inner_texts() == ["2", "1", "1", "1"]
    grades = Photo.objects.filter(graded_by=user).values_list("grade", flat=True)
    assert sorted(grades) == ["", *"AABC"]
    assert Dismissal.objects.get().author == user
    assert AuditEntry.objects.filter(actor="ann").count() == 7


@pytest.mark.django_db
def test_a_dismissed_photo_gives_no_grade_and_is_not_offered_again(street, tmp_path):
    client, photo = client_with(Role.ANALYST, "street"), Photo.objects.get(parcel__account="p1")
    assert client.post(f"/j/street/grading/{photo.pk}/", {"grade": "D"}).status_code == 400
    assert client.post(f"/j/street/grading/{photo.pk}/", {"grade": "X"}).status_code == 204
    offered = client.get("/j/street/grading/next/").json()
    assert (len(offered["photos"]), offered["ordered"]) == (5, False)
    run("revalue")
    assert "An analyst found no gradable" in exported(tmp_path).loc["p1", "condition_reason"]


@pytest.mark.django_db
def test_the_heat_map_finds_the_worn_half_and_stays_in_its_jurisdiction(street, write):
    halves = [np.asarray(draw_facade(grade, 2, 400, np.random.default_rng(1))) for grade in "AC"]
    mixed = write(
        to_jpeg(Image.fromarray(np.hstack([halves[0][:, :200], halves[1][:, 200:]]))), "p0_b.jpg"
    )
    run("import_photos", mixed.parent)
    run("train_condition")
    model = ConditionModelRecord.objects.get()
    reading = model.readings.get(photo__source=mixed.name)
    path = f"heat-maps/{model.pk}/{reading.photo_id}.jpg"
    answer = client_with(Role.VIEWER, "street").get(f"/j/street/{path}")
    redness = np.asarray(Image.open(io.BytesIO(answer.content)))[100:245] @ [1, 0, -1]
    assert redness[:, 60:180].mean() + 15 < redness[:, 220:340].mean()
    run("import_data", write("id,year_built\nq,1990\n"), "--jurisdiction=other")
    assert client_with(Role.ADMIN, "other", "bob").get(f"/j/other/{path}").status_code == 404


@pytest.mark.django_db
def test_a_shared_photo_is_offered_and_answered_once(street, tmp_path, write):
    manifest = write("file,id\n" + "".join(f"p0.jpg,p{n}\n" for n in range(6)), "manifest.csv")
    run("import_photos", tmp_path, "--manifest", manifest)
    client = client_with(Role.ANALYST, "street")
    assert len(client.get("/j/street/grading/next/").json()["photos"]) == 6
    client.post(f"/j/street/grading/{Photo.objects.get(parcel__account='p0').pk}/", {"grade": "B"})
    assert Photo.objects.filter(grade="B").count() == 6


@pytest.mark.django_db
def test_two_analysts_get_different_photos_and_cannot_undo_each_other(street, monkeypatch):
    monkeypatch.setattr(labelling, "OFFERED_AT_ONCE", 3)
    ann, bob = (client_with(Role.ANALYST, "street", name) for name in ("ann", "bob"))
    hers, his = (each.get("/j/street/grading/next/").json()["photos"] for each in (ann, bob))
    assert len({photo["id"] for photo in hers + his}) == 6
    ann.post(hers[0]["answer"], {"grade": "C"})
    for grade in ("A", ""):
        assert "ann has graded it" in bob.post(hers[0]["answer"], {"grade": grade}).json()["detail"]
    assert Photo.objects.get(pk=hers[0]["id"]).grade == "C"
    run("delete_jurisdiction", "street", "--confirm")
    assert not Photo.objects.exists()
