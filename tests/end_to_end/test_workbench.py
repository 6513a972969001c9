"""A whole revaluation in a browser, and background jobs that end badly."""

import hashlib
import os
import re
import signal
import zipfile

import pandas as pd
import psycopg
import pytest
from playwright.sync_api import expect

from tests.browser import assert_accessible, log_in, watched_page
from tests.samples import sales_table

PASSWORD = "a long phrase"
SLOW = 300_000
MAP_ID = "rem mblu map+rem mblu block+rem mblu lot|rem mblu map+rem mblu block"


@pytest.fixture(scope="module")
def site(shell):
    status, _, errors = shell.run(
        *("createsuperuser", "--no-input", "--username=chief", "--email=chief@example.org"),
        DJANGO_SUPERUSER_PASSWORD=PASSWORD,
    )
    assert status == 0, errors
    with shell.serving("serve") as served:
        yield served["url"]


@pytest.fixture
def page(site):
    with watched_page(site) as opened:
        opened.set_default_timeout(120_000)
        log_in(opened, site, "chief", PASSWORD)
        yield opened


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def follow(page, name):
    page.get_by_role("link", name=re.compile(f"^{name}")).first.click()


def revalue(page, run):
    follow(page, "Overview")
    press(page, "Revalue")
    expect(page.get_by_role("progressbar", name="Progress")).to_be_visible()
    assert_accessible(page)
    expect(page.locator("#revalue")).to_contain_text(f"wrote run {run}", timeout=SLOW)


def print_page(page, button):
    """The text that goes to the printer."""
    page.evaluate("window.print = () => document.body.dataset.printed = 'yes'")
    press(page, button)
    expect(page.locator("body")).to_have_attribute("data-printed", "yes")
    page.emulate_media(media="print")
    text = page.inner_text("body")
    page.emulate_media(media="screen")
    assert "Overview" not in text
    return text


def upload_lebanon(page, folder, tmp_path):
    with zipfile.ZipFile(tmp_path / "map.zip", "w") as archive:
        for part in folder.glob("LebParcels.*"):
            archive.write(part, part.name)
    follow(page, "Add a jurisdiction")
    page.get_by_label("Jurisdiction", exact=True).fill("lebanon")
    page.get_by_label("File", exact=True).set_input_files(tmp_path / "map.zip")
    press(page, "Preview")
    press(page, "Import")
    follow(page, "Import another file")
    page.get_by_label("File", exact=True).set_input_files(folder / "nhdra.csv")
    press(page, "Preview")
    page.get_by_text("Columns", exact=True).click()
    expect(page.get_by_label("Map id")).to_have_attribute("placeholder", MAP_ID)
    assert_accessible(page)
    press(page, "Import")
    follow(page, "Go to the overview")
    expect(page.locator("main")).to_contain_text(re.compile(r"5,622 parcels.*5,550", re.DOTALL))


def test_lebanon_from_upload_to_export(real_data, page, site, tmp_path):
    upload_lebanon(page, real_data / "lebanon", tmp_path)

    follow(page, "Validate sales")
    page.locator("[name=chosen]").first.check()
    page.get_by_label("Reason").fill("Confirmed with the buyer")
    assert_accessible(page)
    press(page, "Valid")
    expect(page.get_by_role("status")).to_contain_text("Decided 1 sale.")
    revalue(page, run=1)

    follow(page, "Open the queue")
    assert_accessible(page)
    page.locator("[name=chosen]").first.check()
    page.get_by_label("Note").fill("Count the flats")
    press(page, "Send for a field check")
    expect(page.get_by_role("status")).to_contain_text("1 parcel sent")
    page.locator("tbody a").first.click()
    press(page, "Clear and go on")
    expect(page.get_by_role("status")).to_contain_text("cleared")
    follow(page, "Back to the queue")
    follow(page, "Field checks")
    assert_accessible(page)
    assert "Count the flats" in print_page(page, "Print the list")

    page.get_by_label("Find a parcel").fill("4771")
    page.keyboard.press("Enter")
    page.get_by_role("form", name="What if").get_by_label("Condition").select_option("A")
    expect(page.locator(".answer")).to_contain_text("+", timeout=SLOW)
    form = page.locator("#override")
    form.get_by_label("Condition").select_option("C")
    form.get_by_label("Price").fill("654321")
    form.get_by_label("Reason").fill("Fire in the attic")
    press(page, "Save the override")
    expect(page.locator("#price")).to_have_text("654,321")
    assert_accessible(page)
    revalue(page, run=2)

    follow(page, "Runs")
    press(page, "Compare")
    # Both drafts show the override, so the parcel does not differ between them.
    expect(page.locator("main")).to_contain_text("The largest changes")
    expect(page.get_by_text("4771", exact=True)).to_have_count(0)
    assert_accessible(page)
    follow(page, "run 2")
    for action in ("Publish", "Freeze"):
        press(page, action)
        assert_accessible(page)
        press(page, f"{action} run 2")
    expect(page.locator("h1")).to_have_text("Run 2 Published Frozen")

    page.goto(f"{site}j/lebanon/parcels/4771/")
    follow(page, "Appeal page")
    assert_accessible(page)
    printed = print_page(page, "Print")
    for part in ("654,321", "Fire in the attic", "Frozen", "Comparable sales", "Needs repair"):
        assert part in printed

    follow(page, "Overview")
    follow(page, "Open the run")
    press(page, "Prepare the file")
    with page.expect_download() as download:
        follow(page, "Download")
    file = download.value.path()
    table = pd.read_csv(file, dtype={"id": "str"}).set_index("id")
    assert page.locator("[data-total]").all_inner_texts() == [
        "5,622",
        f"{table['price'].sum():,.0f}",
        hashlib.sha256(file.read_bytes()).hexdigest(),
    ]
    assert table.loc["4771", ["price", "price_source", "condition"]].tolist() == [
        654321,
        "override",
        "C",
    ]

    for section in ("Data", "Settings", "People", "Parcelsight", "Overview"):
        follow(page, section)
        assert_accessible(page)
    expect(page.locator("main")).to_contain_text("The revaluation is complete.")
    follow(page, "Audit")
    assert_accessible(page)
    topics = set(page.locator("tbody .badge").all_inner_texts())
    assert topics == {"Imports", "Sales", "Revaluations", "Review", "Overrides", "Runs", "Exports"}


def test_a_second_revaluation_is_refused_and_a_killed_one_is_reported(shell, page, site, write):
    shell.json("import_data", write(sales_table(150)), "--jurisdiction=elm")
    socket_folder = shell.json("database", "status")["socket_folder"]
    page.goto(f"{site}j/elm/")
    card, token = page.locator("#revalue"), page.locator("[name=csrfmiddlewaretoken]").first
    press(page, "Revalue")
    expect(card).to_contain_text("Revaluing")
    again = {"action": "start", "csrfmiddlewaretoken": token.input_value()}
    assert (
        "Another revaluation is running"
        in page.request.post(f"{site}j/elm/revalue/", form=again).text()
    )
    press(page, "Stop")
    expect(card).to_contain_text("chief stopped it.")

    with psycopg.connect(host=socket_folder, user="parcelsight") as database:
        press(page, "Revalue")
        expect(card).to_contain_text("Revaluing")
        running = database.execute("SELECT process_id FROM valuation_job WHERE state = 'running'")
        os.kill(running.fetchone()[0], signal.SIGKILL)
    expect(card).to_contain_text("It may have been killed", timeout=SLOW)
    follow(page, "Runs")
    expect(page.locator("main")).to_contain_text("There is no run yet.")


def test_a_failed_revaluation_gives_its_reason(shell, page, site, write):
    outline = '"POLYGON((-87.54 47.71,-87.539 47.71,-87.539 47.711,-87.54 47.71))"'
    shell.json("import_data", write(f"map_id,wkt\n1,{outline}\n"), "--jurisdiction=oak")
    page.goto(f"{site}j/oak/")
    token = page.locator("[name=csrfmiddlewaretoken]").first.input_value()
    page.request.post(
        f"{site}j/oak/revalue/", form={"action": "start", "csrfmiddlewaretoken": token}
    )
    page.reload()
    expect(page.locator("#revalue")).to_contain_text("has outlines but no accounts", timeout=SLOW)
