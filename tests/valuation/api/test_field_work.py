"""Field work on a phone, and the street map, in a browser."""

import io
import re
from contextlib import contextmanager

import geopandas
import numpy as np
import pytest
import shapely
from django.contrib.auth.models import User
from django.core.files.uploadedfile import SimpleUploadedFile
from PIL import Image
from playwright.sync_api import expect

from operations.core.town.facades import draw_facade
from parcels.models import Role
from parcelsight.storage import read_stored
from tests.browser import assert_accessible, watched_page
from tests.helpers import client_with
from tests.map_page import spots_of
from tests.valuation.api.town import latest_run, parcel
from valuation.models import Review, StreetMap
from valuation.services.publishing import freeze_run

PHONE, CHECKS = {"width": 390, "height": 800}, "/j/town/review/field-checks/"
STREETS, WATER, PINK = "/j/town/settings/streets/", (195, 217, 234), (250, 10, 200)


@pytest.fixture
def chief():
    return client_with(Role.ADMIN, "town", "chief")


@contextmanager
def browsing(client, origin, expected=None):
    session = client.cookies["sessionid"].value
    with watched_page(origin, expected) as page:
        page.context.add_cookies([{"name": "sessionid", "value": session, "url": origin}])
        yield page


def test_findings_wait_for_a_signal_and_yield_to_a_colleagues(chief, origin, tmp_path):
    walker, houses = (
        client_with(Role.ANALYST, "town", "ana"),
        [parcel(f"00000{n}") for n in (2, 3, 4, 5)],
    )
    keys, ana = [each.pk for each in houses], User.objects.get(username="ana")
    chief.post("/j/town/review/", {"chosen": keys, "outcome": "visit"})
    chief.post(CHECKS, {"chosen": keys[:3], "assign": "", "assignee": ana.pk})
    draw_facade("C", 1, 100, np.random.default_rng(5)).save(tmp_path / "front.jpg")
    first, second, third, _ = houses
    with browsing(walker, origin, expected="ERR_INTERNET_DISCONNECTED") as page:
        page.set_viewport_size(PHONE)
        page.goto(f"{origin}/j/town/review/field/")
        expect(page.locator(".finding")).to_have_count(3)
        assert_accessible(page)
        page.context.set_offline(True)
        card = page.locator(f".finding[action$='/{first.account}/']")
        card.locator("[type=file]").set_input_files(tmp_path / "front.jpg")
        card.get_by_label("Found C").click()
        page.locator(f".finding[action$='/{second.account}/']").get_by_label("Found A").click()
        expect(page.locator("#outbox")).to_contain_text("kept on this phone: 2")
        page.goto("about:blank")
        page.context.set_offline(False)

        with page.context.browser.new_context() as other:
            other.add_cookies(
                [{"name": "sessionid", "value": chief.cookies["sessionid"].value, "url": origin}]
            )
            desk = other.new_page()
            desk.goto(origin + CHECKS)
            desk.get_by_label(f"Parcel {second.account}").check()
            desk.get_by_label("What was found").fill("Seen from the car")
            desk.get_by_role("button", name="Record the finding").click()
            expect(desk.get_by_role("status")).to_contain_text("Recorded")

        page.goto(f"{origin}/j/town/review/field/")
        expect(page.locator("#outbox")).to_contain_text("chief cleared it")
        page.get_by_role("button", name="Discard mine").click()
        expect(page.locator("#outbox")).to_be_hidden()

        page.context.grant_permissions(["geolocation"])
        page.context.set_geolocation({"longitude": third.longitude, "latitude": third.latitude})
        page.click("#locate")
        expect(page.locator("#nearby .finding").first).to_contain_text(third.account)
        page.get_by_role("link", name="On the map").click()
        page.get_by_label(re.compile("^Field check 1")).click()
        page.locator("#panel").get_by_label("Found B").click()
        expect(page.locator("#panel .finding")).to_contain_text("Recorded.")
    found = [list(each.overrides.values_list("condition", flat=True)) for each in houses]
    assert (found, first.photos.count()) == ([["C"], [], ["B"], []], 1)
    assert Review.objects.open_checks().get().parcel == houses[3]


def test_a_finding_that_is_sent_twice_counts_once(chief):
    url = "/j/town/review/findings/000002/"
    versions = re.search('name="versions" value="([^"]*)"', chief.get(url).text)[1]
    for _ in range(2):
        answer = chief.post(url, {"condition": "C", "day": "2024-5-1", "versions": versions})
        assert answer.json() == {"said": "Recorded."}
    assert parcel("000002").overrides.count() == 1


def test_no_page_scrolls_sideways_on_a_phone(chief, origin):
    chief.post("/j/town/review/", {"chosen": parcel("000002").pk, "outcome": "visit"})
    run = f"runs/{freeze_run(run=latest_run())['run']}/"
    pages = ["", "parcels/", "parcels/000001/", "data/", "sales/", "audit/", "runs/", run]
    pages += [run + part for part in ("methods/", "appeal/000001/", "appeals/", "appeals/000001/")]
    pages += [f"review/{part}" for part in ("", "field-checks/", "field/", "factors/")]
    pages += [f"settings/{part}" for part in ("", "roll/", "people/", "streets/")]
    with browsing(chief, origin) as page:
        page.set_viewport_size(PHONE)
        for path in ["/", "/map/town/", *(f"/j/town/{each}" for each in pages)]:
            page.goto(origin + path)
            assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"], path


def test_a_street_map_comes_from_a_file_or_from_the_address_given(chief, origin, tmp_path):
    def give(**fields):
        return chief.post(STREETS, {"attribution": "© Town <b>", **fields}, follow=True).text

    def drawn(colour, expected=None, **routes):
        with browsing(chief, origin, expected) as page:
            for name, answer in routes.items():
                page.route(f"**/*.{name}", lambda route, _, answer=answer: route.fulfill(**answer))
            page.goto(f"{origin}/map/town/#12/47.7105/-87.5395")
            expect(page.locator("#attribution")).to_have_text("© Town <b>")
            page.wait_for_timeout(500)
            return len(spots_of(page, colour)) > 10_000

    lake = geopandas.GeoDataFrame(geometry=[shapely.box(-87.7, 47.6, -87.4, 47.8)], crs=4326)
    lake.to_file(tmp_path / "town.pmtiles", driver="PMTiles", layer="water", MAXZOOM=10)
    whole = (tmp_path / "town.pmtiles").read_bytes()
    for content, fault in ((b"no map", "no PMTiles archive"), (whole[:-9], "cut short")):
        assert fault in give(file=SimpleUploadedFile("town.pmtiles", content))
    assert "one host" in give(address="https://host; script-src */{z}/{x}/{y}")
    give(file=SimpleUploadedFile("town.pmtiles", whole))
    assert "connect-src" not in chief.get("/map/town/")["Content-Security-Policy"]
    assert drawn(WATER)
    kept = StreetMap.objects.get().file
    assert read_stored(kept, "") == whole

    Image.new("RGB", (256, 256), PINK).save(tile := io.BytesIO(), "PNG")
    # The browser answers for this other origin itself, so nothing is sent.
    outside, cors = origin.replace("127.0.0.1", "localhost"), {"Access-Control-Allow-Origin": "*"}
    style = {
        "version": 8,
        "sources": {"tiles": {"type": "raster", "tiles": ["{z}/{x}/{y}.png"]}},
        "layers": [{"id": "cells", "type": "raster", "source": "tiles"}],
    }
    routes = {
        "png": {"body": tile.getvalue(), "headers": cors},
        "json": {"json": style, "headers": cors},
    }
    for path in ("/{z}/{x}/{y}.png", "/style.json"):
        give(address=outside + path)
        assert drawn(PINK, outside, **routes), path
    chief.post(STREETS, {"remove": ""})
    assert not StreetMap.objects.exists()
