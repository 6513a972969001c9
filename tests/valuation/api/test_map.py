"""The map and the interactive docs, in a browser."""

import re
from contextlib import contextmanager

import pytest
from django.contrib.auth.models import User
from playwright.sync_api import expect

from parcels.models import Role
from tests.browser import assert_accessible, log_in, watched_page
from tests.helpers import client_with, read_csv, run
from tests.map_page import settle, spots_of
from tests.valuation.api.town import AERIAL_GREEN, SCRIPT, TOWN, latest_run, listed, override
from valuation.services.publishing import publish_run

OVER_THE_STACK, MIDDLE = "#17/47.7105/-87.5395", (640, 440)
RED_OF_C, BLUE_OF_A = (194, 54, 31), (44, 123, 182)
# In an order in which neighbours have different colours.
LAYERS = [
    "Sale ratio",
    "Price",
    "Change from the roll",
    "Discount",
    "Price per area",
    "Uncertainty",
    "Condition",
]


@pytest.fixture
def visit(origin):
    """The database is out of the test's reach while the browser is open."""
    session = client_with(Role.ANALYST, "town").cookies["sessionid"].value

    @contextmanager
    def visit(path):
        with watched_page(origin) as page:
            page.context.add_cookies([{"name": "sessionid", "value": session, "url": origin}])
            page.goto(origin + path)
            yield page

    return visit


def legend_colours(page):
    """Without the last two, which all layers have."""
    styles = [each.get_attribute("style") for each in page.locator("#legend .swatch").all()[:-2]]
    return [[int(part) for part in re.findall(r"\d+", style)] for style in styles]


def test_layers_filters_and_an_area_are_drawn_and_kept_in_the_address(visit, api):
    worn = listed(api, "condition=C")
    with visit("/map/town/") as page:
        for name in LAYERS:
            page.get_by_label(name, exact=True).check()
            assert len(spots_of(page, legend_colours(page))) > 2000, name
        page.click("#filters summary")
        page.get_by_label("C, needs repair").check()
        assert (spots_of(page, BLUE_OF_A), bool(spots_of(page, RED_OF_C))) == ([], True)

        page.click("#draw")
        for corner in [(325, 100), (1260, 100), (1260, 680), (1100, 795), (325, 795), (325, 100)]:
            page.mouse.click(*corner)
        expect(page.locator("#panel")).to_contain_text(f"{len(worn)} parcels within the filters")
        summary, address = page.inner_text("#panel"), page.url
        assert_accessible(page)

        page.reload()
        expect(page.locator("#panel")).to_have_text(summary, use_inner_text=True)
        expect(page.get_by_label("Condition", exact=True)).to_be_checked()
        assert (page.url, spots_of(page, BLUE_OF_A)) == (address, [])
        with page.expect_download() as download:
            page.get_by_role("button", name="CSV").click()
        assert read_csv(download.value.path())["id"].tolist() == list(worn)
        spots = spots_of(page, RED_OF_C)
        page.mouse.click(*spots[len(spots) // 2])
        expect(page.locator("#parcel-condition")).to_have_text("C, needs repair")
        page.get_by_label("Close the panel").click()
        expect(page.locator("#panel h2")).to_have_text("Drawn area")
        page.click("#clear-filters")
        expect(page.locator("#panel")).to_contain_text(re.compile(r"20\d parcels\."))
        page.keyboard.press("Escape")
        expect(page).not_to_have_url(re.compile("area|condition=C"))


def test_a_stack_lists_its_units_and_their_text_stays_text(visit):
    override("U/1", price=5000, reason=SCRIPT)
    with visit(f"/map/town/{OVER_THE_STACK}") as page:
        settle(page)
        page.mouse.move(*MIDDLE)
        expect(page.locator("#tip")).to_contain_text(SCRIPT)
        expect(page.locator("#tip")).to_contain_text("1 more here")
        page.mouse.click(*MIDDLE)
        expect(page.locator(".units button")).to_contain_text([f"{SCRIPT} U/1", "U/2"])
        page.locator(".units button").last.click()
        expect(page.locator("#panel h2")).to_have_text("=1+1")

        page.fill("#search-text", "<script")
        expect(page.locator("#suggestions strong")).to_have_text([SCRIPT])
        assert_accessible(page)
        page.keyboard.press("Enter")
        expect(page.locator("#panel h2")).to_have_text(SCRIPT)
        expect(page.locator("#panel")).to_contain_text(f"Reason: {SCRIPT}")
        expect(page.locator("#panel")).to_contain_text(f"Class {SCRIPT}")
        page.fill("#search-text", f"{SCRIPT}?")
        expect(page.locator("#search-status")).to_contain_text(f"matches “{SCRIPT}?”")

        assert spots_of(page, AERIAL_GREEN, within=30) == []
        page.get_by_label("Aerial").check()
        assert len(spots_of(page, AERIAL_GREEN, within=30)) > 10_000
        page.get_by_role("link", name="Open the parcel's page").click()
        expect(page.locator("h1")).to_contain_text(SCRIPT)


def test_an_analyst_sees_a_draft_and_zooms_from_cells_to_a_parcel(visit, api, monkeypatch):
    published, row = latest_run(), listed(api)["000001"]
    override("000001", condition="C" if row["condition"] == "A" else "A", price=5000)
    publish_run(run=published)
    monkeypatch.setattr("valuation.core.map.cells.PARCELS_PER_TILE", 50)
    draft = run("estimate", TOWN)["run"]
    redone = latest_run().estimates.get(parcel__account="000001").price
    with visit("/map/town/?parcel=000001") as page:
        expect(page.locator("#parcel-price")).to_have_text("$5,000")
        expect(page.locator("#panel")).to_contain_text(f"The model says ${row['price']:,}.")
        page.select_option("#run", str(draft))
        expect(page.locator("#notes")).to_contain_text(f"Clients see run {published.pk}.")
        expect(page.locator("#panel")).to_contain_text(f"The model says ${redone:,}.")
        expect(page.locator("#panel .choices .pin")).to_have_count(5)
        page.set_viewport_size({"width": 820, "height": 1180})
        assert_accessible(page)

        page.keyboard.press("Escape")
        page.evaluate(f"location.hash = '#9/{row['latitude']}/{row['longitude']}'")
        expect(page.locator("#cells-note")).to_be_visible()
        box = page.locator("#map").bounding_box()
        middle = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
        page.mouse.move(*middle)
        expect(page.locator("#tip")).to_contain_text(re.compile(r"^\d+ parcels"))
        page.mouse.click(*middle)
        expect(page.locator("#cells-note")).to_be_hidden()


def test_the_docs_work_with_no_other_host(visit):
    with visit("/api/v1/docs/") as page:
        page.click("#operations-parcels-what_if .opblock-summary-control")
        page.get_by_placeholder("slug").fill("town")
        page.get_by_placeholder("id", exact=True).fill("000001")
        page.get_by_role("button", name="Execute").click()
        expect(page.locator(".live-responses-table")).to_contain_text('"price_change"')


def test_the_docs_open_with_only_a_token(origin):
    key = run("create_token", "portal", TOWN)["token"]
    with watched_page(origin) as page:
        page.goto(f"{origin}/api/v1/docs/")
        page.get_by_label("API token").fill(key)
        page.keyboard.press("Enter")
        page.locator("#operations-tag-jurisdictions + div .opblock-summary-control").first.click()
        page.get_by_role("button", name="Execute").click()
        expect(page.locator(".live-responses-table")).to_contain_text('"town"')


def test_a_link_keeps_its_place_and_run_and_the_map_recovers_from_a_failure(origin):
    client_with(Role.ANALYST, "town", "ana")
    ana, number = User.objects.get(username="ana"), latest_run().pk
    ana.set_password("a long phrase")
    ana.save()
    with watched_page(origin) as page:
        page.add_init_script("delete Map.groupBy; delete Object.groupBy")
        log_in(page, f"{origin}/map/town/?parcel=000001{OVER_THE_STACK}", "ana", "a long phrase")
        expect(page).to_have_url(re.compile(f"run={number}.*#17/47.7"))
        expect(page.locator(".pin.on-map").first).to_be_attached()
        page.route("**/*.mvt*", lambda route: route.fulfill(body=b"\xff no tile"))
        page.evaluate("location.hash = '#14/47.7105/-87.5395'")
        expect(page.locator("#trouble")).to_be_visible()
        page.unroute("**/*.mvt*")
        page.evaluate("dispatchEvent(new Event('online'))")
        expect(page.locator("#trouble")).to_be_hidden(timeout=20_000)
        page.keyboard.press("Escape")
        page.click("#draw")
        page.click("#draw-view")
        expect(page.locator("#panel h2")).to_have_text("Drawn area")
        assert page.get_by_label("Corner 1").bounding_box()["x"] < 0
