"""Addresses as people type them, and tokens as people send them."""

import pytest

from parcels.models import Role
from tests.helpers import client_with, run
from tests.valuation.api.town import TOWN

API = "/api/v1/jurisdictions/town/"
ADDRESSES = [
    *(f"{number}2 MASCOMA ST" for number in range(1, 10)),
    "27 JENKINS RD",
    "7 JENKINS RD EXT",
    "7 JENKINS RD",
    "2 MASCOMA ST",
    "30 WOLF RD #201",
    "30 WOLF RD UNIT 20",
    "5 O'NEIL LN",
    "9 PEÑA AVENUE",
    "4 N ST. JOHN CT",
]
TYPED = {
    "7 Jenkins Rd": "7 JENKINS RD",
    "7 jenk": "7 JENKINS RD",
    "2 Mascoma Street, West Lebanon, NH 03784": "2 MASCOMA ST",
    "7 Jenkins Road Lebanon": "7 JENKINS RD",
    "30 Wolf Rd #20": "30 WOLF RD UNIT 20",
    "30 Wolf Road, Apt. 201": "30 WOLF RD #201",
    "5 O’Neil Lane": "5 O'NEIL LN",
    "5 oneil ln": "5 O'NEIL LN",
    "9 Pena Ave.": "9 PEÑA AVENUE",
    "7 Jénkins Rd": "7 JENKINS RD",
    "4 North Saint John Court": "4 N ST. JOHN CT",
}


@pytest.fixture
def streets(write):
    rows = "".join(f"s{number:02},{address}\n" for number, address in enumerate(ADDRESSES))
    run("import_data", write(f"id,address\n{rows}"), TOWN)


def test_the_address_that_was_meant_comes_first(api, streets):
    for text, address in TYPED.items():
        found = api.get(f"{API}parcels/", {"search": text, "page_size": 1}).json()["results"]
        assert [row["address"] for row in found] == [address], text
    for text in ("7 Jenkins Nowhere Rd", "\\ ( [a *", "#"):
        assert api.get(f"{API}parcels/", {"search": text}).json()["results"] == [], text


def test_the_pages_of_a_search_hold_each_parcel_once_in_either_direction(api, streets):
    pages, url = [], f"{API}parcels/?search=2 mascoma&page_size=3"
    while url:
        pages.append(api.get(url).json())
        url = pages[-1]["next"]
    assert [row["address"] for page in pages for row in page["results"]] == [
        "2 MASCOMA ST",
        *ADDRESSES[:9],
    ]
    assert api.get(pages[1]["previous"]).json()["results"] == pages[0]["results"]


def test_a_wrong_token_is_refused_whoever_is_logged_in(client):
    key = run("create_token", "portal", TOWN)["token"]
    analyst = client_with(Role.ANALYST, "town")

    def ask(sender, header):
        return sender.get(f"{API}runs/", headers={"Authorization": header})

    assert ask(client, f"Bearer {key}").status_code == 200
    assert [ask(analyst, each).status_code for each in ("Bearer wrong", "wrong")] == [401, 401]
    assert ask(analyst, "Bearer of.a.proxy").status_code == 200
    for header in (key, ""):
        assert '"Token " first' in ask(client, header).json()["detail"]
