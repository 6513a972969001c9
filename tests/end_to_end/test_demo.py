"""The demo, served for real and used in a browser."""

import json
import re
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urljoin

import pytest
import urllib3
from playwright.sync_api import expect

from operations.core.town.market import generate_town
from operations.services.demo import AMES, TOWN, TOWN_SEED
from tests.browser import log_in, watched_page
from tests.helpers import read_csv
from tests.map_page import spots_of

PARCELS = 240
BLUE_OF_A, DARKEST_PRICE, DARKEST_DISCOUNT = (44, 123, 182), (72, 36, 117), (140, 45, 4)


@pytest.fixture(scope="module")
def demo(shell):
    with shell.serving("demo", f"--parcels={PARCELS}") as served:
        yield served | {"origin": served["url"].split("/map/")[0]}


@pytest.fixture(scope="module")
def figures(shell, demo, tmp_path_factory):
    path = tmp_path_factory.mktemp("export") / "town.csv"
    shell.json("export_estimates", path, "--jurisdiction", TOWN)
    return read_csv(path).set_index("id")


@pytest.fixture
def page(demo):
    with watched_page(demo["origin"]) as page:
        log_in(page, demo["url"], demo["username"], demo["password"])
        yield page


def test_conditions_and_prices_are_near_the_towns_truth(figures):
    truth, photographed = (
        generate_town(PARCELS, TOWN_SEED).set_index("id"),
        figures["predicted_condition"].notna(),
    )
    assert photographed.mean() > 0.6
    assert (figures["predicted_condition"] == truth["condition"])[photographed].mean() > 0.9
    assert (figures["price"] / truth["value"] - 1).abs().median() < 0.06


def test_an_analyst_switches_layers_clicks_a_parcel_and_reads_its_figures(page, figures):
    expect(page.locator(".credit")).to_contain_text("Generated data")
    layers = {
        "Price": (DARKEST_PRICE, "and over"),
        "Discount": (DARKEST_DISCOUNT, "%"),
        "Condition": (BLUE_OF_A, "needs repair"),
    }
    for name, (_, legend) in layers.items():
        page.get_by_label(name, exact=True).check()
        expect(page.locator("#legend")).to_contain_text(legend)
        assert [len(spots_of(page, colour)) > 500 for colour, _ in layers.values()] == [
            each == name for each in layers
        ]

    spots = spots_of(page, BLUE_OF_A)
    page.mouse.click(*spots[len(spots) // 2])
    expect(page.locator("#parcel-condition")).to_have_text("A, good")
    own = figures.loc[re.search(r"Parcel (\d+)", page.inner_text("#panel"))[1]]
    expect(page.locator("#parcel-price")).to_have_text(f"${own['price']:,}")
    assert float(page.inner_text("#parcel-discount").rstrip("%")) == pytest.approx(
        100 * own["discount"], abs=0.051
    )
    expect(page.locator("#panel")).to_contain_text("Comparable sales")
    for picture in page.locator("#panel img").all():
        expect(picture).not_to_have_js_property("naturalWidth", 0)
    assert page.locator("#panel img").count() == 1 + (own["predicted_condition"] in ("A", "B", "C"))


def test_points_are_drawn_and_can_be_clicked(page):
    page.wait_for_selector("#legend li")
    page.click(".switcher summary")
    page.get_by_role("link", name="Ames, Iowa").click()
    page.wait_for_url(re.compile(AMES))
    spots = spots_of(page, DARKEST_PRICE)
    page.mouse.click(*spots[len(spots) // 2])
    expect(page.locator("#parcel-price")).to_have_text(re.compile(r"^\$\d{2,3},\d{3}$"))


def test_reports_and_the_admin_keep_to_the_content_policy(shell, demo):
    shell.run(
        *("createsuperuser", "--no-input", "--username=chief", "--email=chief@example.org"),
        DJANGO_SUPERUSER_PASSWORD=demo["password"],
    )
    with watched_page(demo["origin"]) as page:

        def links(selector):
            return page.eval_on_selector_all(selector, "links => links.map((link) => link.href)")

        log_in(page, f"{demo['origin']}/admin/", "chief", demo["password"])
        page.wait_for_selector("#content-main")
        reports = []
        for listing in links("#content-main th a"):
            page.goto(listing)
            reports += links("a[href$='/report/']")[:1]
            for form in links("#result_list tbody th a")[:1] + links(".object-tools .addlink"):
                page.goto(form)
        assert len(reports) == 4
        for report in reports:
            page.goto(report)
            expect(page.locator("body")).to_have_css("max-width", "1024px")
            if "methodmodel" not in report:
                expect(page.locator("img").first).not_to_have_js_property("naturalWidth", 0)


def test_a_breach_of_the_content_policy_fails_a_browser_test(demo):
    def add_inline_style():
        with watched_page(demo["origin"]) as page:
            page.goto(demo["url"])
            page.evaluate("document.body.setAttribute('style', 'color: red')")
            expect(page.locator("body")).not_to_have_css("color", "rgb(255, 0, 0)")

    with pytest.raises(AssertionError, match="inline"):
        add_inline_style()


def test_a_token_reads_the_served_api_up_to_one_limit_for_all_workers(
    shell, demo, figures, monkeypatch
):
    _, token, _ = shell.run("create_token", "client", "--jurisdiction", TOWN)
    monkeypatch.setenv("PARCELSIGHT_API_RATE", "25")

    def ask(served):
        url = urljoin(served["url"], f"/api/v1/jurisdictions/{TOWN}/parcels/000001/estimate/")
        headers = {"Authorization": f"Token {token.strip()}", "Connection": "close"}
        return urllib3.request("GET", url, headers=headers, retries=False, timeout=60)

    with shell.serving("serve") as limited, ThreadPoolExecutor(8) as clients:
        assert ask(demo).json()["price"] == figures["price"].iloc[0]
        statuses = [answer.status for answer in clients.map(ask, [limited] * 40)]
    assert sorted(statuses) == [200] * 24 + [429] * 16


def test_a_what_if_with_pictures_keeps_the_runs_price_and_loads_no_torch(shell, figures):
    script = f"""
import json, sys, parcelsight.urls
from valuation.services.explanations.what_if import what_if
run = Run.objects.get(jurisdiction__slug={TOWN!r})
parcel = run.jurisdiction.parcels.get(account="000001")
changes = [{{}}, {{"living_area": 350}}]
prices = [what_if(run=run, parcel=parcel, changes=each)["price"] for each in changes]
print(json.dumps([*prices, "torch" in sys.modules]))
"""
    _, out, errors = shell.run("shell", "-v0", "-c", script)
    assert out, errors
    same, larger, has_torch = json.loads(out)
    assert (same, larger > same, has_torch) == (figures["price"].iloc[0], True, False)


def test_a_second_demo_reuses_the_runs_and_draws_a_new_password(shell, demo):
    stored = sorted((shell.home / "files").rglob("*"))
    with shell.serving("demo") as again:
        assert again["password"] != demo["password"]
    assert sorted((shell.home / "files").rglob("*")) == stored
