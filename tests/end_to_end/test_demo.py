"""The demo, served for real and used in a browser."""

import io
import re

import numpy as np
import pytest
import urllib3
from PIL import Image
from playwright.sync_api import expect

from tests.browser import log_in, watched_page
from tests.helpers import read_csv
from valuation.core.town.market import generate_town
from valuation.services.demo import AMES, TOWN, TOWN_SEED

PARCELS = 240
BLUE_OF_A, DARKEST_PRICE, DARKEST_DISCOUNT = (44, 123, 182), (68, 1, 84), (140, 45, 4)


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


def spots_of(page, colour):
    """Where on the map, clear of the controls, a colour is drawn."""
    page.wait_for_timeout(500)
    page.wait_for_selector("#map[aria-busy=false]")
    pixels = np.asarray(Image.open(io.BytesIO(page.screenshot())).convert("RGB"), int)
    matching = np.abs(pixels - colour).max(axis=2) <= 2
    matching[:60], matching[:, :300], matching[:, 890:] = False, False, False
    return np.argwhere(matching & np.roll(matching, 1, 0) & np.roll(matching, -1, 1))[
        :, ::-1
    ].tolist()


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
    page.wait_for_function(
        "[...document.querySelectorAll('#panel img')].every((i) => i.naturalWidth > 0)"
    )
    assert page.locator("#panel img").count() == 1 + (own["predicted_condition"] in ("A", "B", "C"))


def test_points_are_drawn_and_can_be_clicked(page):
    page.wait_for_selector("#legend li")
    page.select_option("#jurisdiction", label="Ames, Iowa")
    page.wait_for_url(re.compile(AMES))
    spots = spots_of(page, DARKEST_PRICE)
    page.mouse.click(*spots[len(spots) // 2])
    expect(page.locator("#parcel-price")).to_have_text(re.compile(r"^\$\d{2,3},\d{3}$"))


def test_an_upload_shows_on_the_map_with_its_text_as_text(page, demo, write, shell):
    shape, script = (
        '"POLYGON((-87.54 47.71,-87.539 47.71,-87.539 47.711,-87.54 47.711,-87.54 47.71))"',
        "<img src=x onerror=alert(1)>",
    )
    page.goto(f"{demo['origin']}/admin/parcels/import/add/")
    page.fill("[name=jurisdiction]", TOWN)
    page.set_input_files(
        "[name=file]", write(f"id,address,wkt\nU/1,{script},{shape}\nU/2,,{shape}\n")
    )
    page.click("[name=preview]")
    page.click("[name=confirm]")
    expect(page.locator(".success")).to_contain_text("imported")
    shell.json("estimate", "--jurisdiction", TOWN)

    page.goto(f"{demo['url']}#17/47.7105/-87.5395")
    page.mouse.click(*spots_of(page, (201, 206, 212))[2000])
    expect(page.locator("#panel h2")).to_have_text(script)
    expect(page.locator("#panel .choices button")).to_have_text(["U/1", "U/2"])


def test_a_token_reads_the_served_api(shell, demo, figures):
    _, token, _ = shell.run("create_token", "client", "--jurisdiction", TOWN)
    url = f"{demo['origin']}/api/v1/jurisdictions/{TOWN}/parcels/000001/estimate/"
    assert (
        urllib3.request("GET", url, headers={"Authorization": f"Token {token.strip()}"}).json()[
            "price"
        ]
        == figures["price"].iloc[0]
    )


def test_a_second_demo_reuses_the_runs_and_draws_a_new_password(shell, demo):
    stored = sorted((shell.home / "files").rglob("*"))
    with shell.serving("demo") as again:
        assert again["password"] != demo["password"]
    assert sorted((shell.home / "files").rglob("*")) == stored
