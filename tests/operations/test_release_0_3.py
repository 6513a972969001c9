"""A generated town as release 0.3.0 stored it, and the figures that release gave for it.

It has photos, chips and overrides. Run 1 is frozen, run 2 is published and run 3 is a draft.
Every later release must give the same figures. Never remake these files.
"""

import json
import re
from pathlib import Path

import pandas as pd
import pytest
from django.contrib.auth.models import User
from django.test import Client
from django.utils.html import strip_tags

from imagery.models import Photo, Picture, Tile
from imagery.services.storing import read_file
from parcels.models import AccountOrigin, Jurisdiction
from tests.helpers import exported, read_csv, run
from valuation.models import Override, Run
from valuation.services.overview import statuses

pytestmark = pytest.mark.django_db
FOLDER = Path(__file__).with_name("release-0.3")
SLUG, TOKEN = "generated-town", "0" * 40
ANSWERS, APPEALS = (json.loads((FOLDER / f"{n}.json").read_text()) for n in ("answers", "appeals"))


@pytest.fixture(scope="module", autouse=True)
def restored(module_db):
    assert run("restore", FOLDER / "town.backup")["release"] == "0.3.0"


def as_far_as(then, now):
    """`now` without the fields that later releases have added."""
    if isinstance(then, dict) and isinstance(now, dict):
        return {name: as_far_as(then[name], now[name]) for name in then if name in now}
    if isinstance(then, list) and isinstance(now, list) and len(then) == len(now):
        return list(map(as_far_as, then, now))
    return now


@pytest.mark.parametrize("number", [1, 2])
def test_exports_have_the_same_figures(number, tmp_path):
    run("publish_run", number)
    then = read_csv(FOLDER / f"run-{number}.csv").set_index("id")
    assert (then["price"].count(), (then["price_source"] == "override").sum()) == (120, number + 1)
    pd.testing.assert_frame_equal(exported(tmp_path)[then.columns], then)


@pytest.mark.parametrize("path", ANSWERS)
def test_the_api_gives_the_same_answers(path):
    client = Client(headers={"Authorization": f"Token {TOKEN}"})
    now = client.get(f"/api/v1/jurisdictions/{SLUG}/{path}").json()
    assert as_far_as(ANSWERS[path], now) == ANSWERS[path]


@pytest.mark.parametrize("id", APPEALS)
def test_an_appeal_page_has_the_same_figures_and_pictures(id, client):
    client.force_login(User.objects.get(username="analyst"))
    page = client.get(f"/j/{SLUG}/runs/1/appeal/{id}/").text
    sheet = re.search("<article.*</article>", page, re.DOTALL)[0]
    figures = iter(re.findall(r"\d+(?:[,.]\d+)*", strip_tags(sheet.replace("<", " <"))))
    # In their order, though the page may have gained others between them.
    assert [each for each in APPEALS[id]["figures"] if each not in figures] == []
    assert sorted(set(re.findall("[0-9a-f]{64}", sheet))) == APPEALS[id]["pictures"]


def test_its_overrides_count_as_approved_and_its_admins_keep_their_accounts():
    assert (Override.objects.published().count(), Override.objects.pending().count()) == (4, 0)
    assert [str(each.user) for each in AccountOrigin.objects.all()] == ["analyst"]
    (status,) = statuses(Jurisdiction.objects.all())
    assert (status.current.pk, status.latest.pk, status.is_stale) == (2, 3, False)
    assert Run.objects.get(pk=1).inputs_revision is None


def test_every_picture_is_there():
    assert (Photo.objects.count(), Tile.objects.count()) == (42, 120)
    assert {read_file(picture)[:2] for picture in Picture.objects.all()} == {b"\xff\xd8"}
