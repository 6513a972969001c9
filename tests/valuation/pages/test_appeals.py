"""Appeals against a frozen run, and the list of parcels."""

import io

import pandas as pd
import pytest

from tests.helpers import exported, read_csv, run
from tests.valuation.pages.conftest import ELM, said, trail
from tests.valuation.pages.test_teamwork import REFUSED, left_open
from valuation.models import Appeal, Review, RollPolicy

pytestmark = pytest.mark.django_db
CLAIM = {"action": "claim", "appellant": "Owner", "filed": "2024-06-01", "grounds": "Damp"}
DECISION = {"action": "decide", "decision": "corrected", "reason": "=Damp was shown"}
LIST = "/j/elm/parcels/"


def test_a_correction_changes_one_parcel_in_the_supplement(elm, analyst, chief, viewer, tmp_path):
    number = elm.runs.get().pk
    cases, case = f"/j/elm/runs/{number}/appeals/", f"/j/elm/runs/{number}/appeals/00003/"
    analyst.post(case, CLAIM)
    assert not Appeal.objects.exists()
    RollPolicy.objects.create(jurisdiction=elm, assessment_level=0.5, rounding=100)
    run("freeze_run", run("publish_run", number, ELM)["run"], ELM)
    RollPolicy.objects.update(assessment_level=1)
    before = exported(tmp_path, ELM)
    old = before.loc["00003"]
    new = int(old["price"] * 0.8) // 1000 * 1000

    for url in (case, f"{cases}00004/"):
        analyst.post(url, CLAIM | {"claimed_price": 1000})
    assert analyst.post(case, DECISION | {"price": new}).status_code == 403
    assert "Give a price with a correction" in chief.post(case, DECISION).text
    assert "is far from" in chief.post(case, DECISION | {"price": new * 10}).text
    assert (
        "how much of it is land" in chief.post(case, DECISION | {"price": 9, "confirmed": 9}).text
    )
    late = left_open(chief, case)
    chief.post(case, DECISION | {"price": new})
    chief.post(f"{cases}00004/", DECISION | {"decision": "denied"})
    assert REFUSED in late(**DECISION | {"decision": "denied"}).text
    assert "must reopen it first" in analyst.post(case, CLAIM).text

    pd.testing.assert_frame_equal(exported(tmp_path, ELM), before)
    (row,) = read_csv(io.BytesIO(analyst.post(cases, {"format": "csv"}).content)).itertuples()
    assert (row.id, row.frozen_price, row.price) == ("00003", old["price"], new)
    assert (row.frozen_assessed_value, row.assessed_value) == (old["assessed_value"], new / 2)
    assert row.reason == "'=Damp was shown"
    page = analyst.get(cases).context
    assert page["roll"]["corrected"] == before["price"].sum() + new - old["price"]
    assert page["totals"] == run("export_supplement", tmp_path / "s.xlsx", ELM)["totals"]
    shown = viewer.get(f"{LIST}00003/").text
    assert (f"Corrected on appeal to {new:,}" in shown, "Owner" in shown) == (True, False)

    chief.post(case, {"action": "reopen"})
    assert run("export_supplement", tmp_path / "s.csv", ELM)["totals"]["rows"] == 0
    assert trail(elm, "run")[-1] == f"chief: Reopened the appeal against run {number}."


def test_the_list_filters_sorts_and_exports_the_same_parcels(elm, analyst, tmp_path):
    every = exported(tmp_path, ELM)
    wanted = every[(every["neighborhood"] == "West") & (every["price"] / every["roll_value"] >= 1)]
    query, seen, after = "?neighborhood=West&change__gte=0&sort=-price", [], ""
    while after is not None:
        rows = analyst.get(f"{LIST}{query}&after={after}").context["rows"]
        seen, after = seen + rows.items, rows.next
    assert len(seen) > 50
    assert [row["price"] for row in seen] == sorted(wanted["price"], reverse=True)
    file = analyst.post(LIST + query, {"format": "csv"}).content
    assert read_csv(io.BytesIO(file))["id"].tolist() == wanted.index.tolist()
    analyst.post(LIST + query, {"chosen": seen[0]["id"], "outcome": "visit"})
    assert Review.objects.open_checks().get().parcel_id == seen[0]["id"]
    for bad in ("?price__gte=nan", "?sort=geometry", "?condition=Z"):
        assert analyst.get(LIST + bad).context["rows"].items == []
        assert said(analyst.post(LIST + bad, {"format": "csv"}, follow=True))
