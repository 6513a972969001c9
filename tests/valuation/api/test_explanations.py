"""Drivers, comparables, what-ifs and the ratio study, in new runs and in older ones."""

from importlib import import_module

import pandas as pd
import pytest
from django.apps import apps
from django.db import IntegrityError, connection, transaction

from parcels.models import Jurisdiction, Role, Sale
from tests.helpers import client_with, read_csv, run
from tests.valuation.api.town import API, TOWN, features, latest_run, listed, post, tile_url
from valuation.core.fields import ESTIMATE_FIELDS
from valuation.models import Estimate, PriceModelRecord, Run
from valuation.models.run import Study

MOVED = ("condition", "price", "price_low", "price_high", "discount", "condition_cost")


def what_if(api, id, **changes):
    return post(api, f"parcels/{id}/what-if/", {"changes": changes}).json()


def moved(row):
    return {name: row[name] for name in MOVED}


def test_drivers_and_comparables_explain_the_runs_price_whatever_came_later(api, write):
    before = [
        api.get(f"{API}parcels/000001/{part}/").json()
        for part in ("estimate", "drivers", "comparables", "what-if")
    ]
    estimate, drivers, comparables, _ = before
    assert (
        drivers["typical_price"] + sum(driver["amount"] for driver in drivers["drivers"])
        == estimate["price"]
    )
    assert len(comparables["comparables"]) == 5
    run("import_data", write("id,living_area\n000001,400\n"), TOWN)
    run("train_price", "--model=hedonic", TOWN)
    assert [
        api.get(f"{API}parcels/000001/{part}/").json()
        for part in ("estimate", "drivers", "comparables", "what-if")
    ] == before
    assert api.get(f"{API}parcels/U/1/drivers/").json()["reason"]


def test_a_what_if_without_a_change_is_the_runs_figure(api):
    rows = listed(api)
    for id in [*list(rows)[::50], "U/1"]:
        facts = api.get(f"{API}parcels/{id}/what-if/").json()["facts"]
        unchanged = {fact["label"]: fact["value"] for fact in facts}
        assert moved(what_if(api, id)) == moved(what_if(api, id, **unchanged)) == moved(rows[id])


def test_a_what_if_equals_a_full_valuation_of_the_changed_parcel(api, write, tmp_path):
    rows = list(listed(api).values())[:4]
    table = "".join(f"{row['id']},{row['living_area'] + 40},1975\n" for row in rows)
    run("predict_price", write(f"id,living_area,year_built\n{table}"), tmp_path / "out.csv", TOWN)
    for row, valued in zip(rows, read_csv(tmp_path / "out.csv").to_dict("records"), strict=True):
        answer = what_if(api, row["id"], living_area=row["living_area"] + 40, year_built=1975)
        for name in MOVED[1:]:
            expected = None if pd.isna(valued[name]) else pytest.approx(valued[name], rel=1e-4)
            assert answer[name] == expected, name
        assert answer["price_change"] == answer["price"] - row["price"] != 0
    assert list(listed(api).values())[:4] == rows


def test_repair_gains_the_condition_cost(api):
    row = next(row for row in listed(api).values() if row["condition"] == "C")
    mended = what_if(api, row["id"], condition="a")
    assert mended["price_change"] == pytest.approx(row["condition_cost"], abs=2)
    assert (mended["condition_cost"], mended["discount"] < row["discount"]) == (0, True)


def test_a_what_if_beyond_the_sales_declines_with_a_reason(api):
    answer = what_if(api, "000001", living_area=900_000)
    assert (answer["price"], answer["price_change"]) == (None, None)
    assert "largest sold" in answer["price_reason"]


@pytest.mark.parametrize(
    ("body", "says"),
    [
        ({"changes": {"moat": 1}}, "do not read moat"),
        ({"changes": {"condition": "D"}}, "one of A, B, C"),
        ({"changes": {"condition": None}}, "one of A, B, C"),
        ({"changes": {"living_area": -5}}, "a number from 1"),
        ({"changes": {"living_area": "nan"}}, "a number from 1"),
        ({"changes": {"living_area": [1]}}, "a number from 1"),
        ({"condition": "A"}, "Write the body as"),
    ],
)
def test_a_what_if_names_what_it_cannot_use(api, body, says):
    answer = post(api, "parcels/000001/what-if/", body)
    assert (answer.status_code, says in answer.json()["detail"]) == (400, True)


def test_the_ratio_study_is_kept_with_the_run_and_judged_by_todays_ranges(api):
    study, printed = api.get(f"{API}ratio-study/").json(), run("ratio_study", TOWN)
    assert study["by"]["value_tier"] == printed["by"]["value_tier"]
    assert study.keys() == printed.keys() - {"report"}
    Sale.objects.update(decision=False, decision_reason="Later")
    Jurisdiction.objects.update(ratio_ranges={"cod": [0, 0.1]})
    later = api.get(f"{API}ratio-study/").json()
    assert (later["n"], later["cod"]) == (printed["n"], printed["cod"])
    assert later["out_of_range"] == later["by"]["value_tier"][0]["out_of_range"] == ["cod"]
    with pytest.raises(IntegrityError, match="never changes"), transaction.atomic():
        Study.objects.update(summary={})


def test_a_run_from_before_facts_were_kept_answers_once_migrated(api, tmp_path):
    PriceModelRecord.objects.update(format_version=2)
    run("estimate", TOWN)
    new, rows = latest_run(), listed(api)
    repaired = what_if(api, "000001", condition="C", living_area=900)
    breaks = {name: new.map_facts["breaks"][name] for name in ("price", "discount")}
    facts = {name: new.map_facts[name] for name in ("bounds", "located")} | {"breaks": breaks}
    old = Run.objects.get(pk=new.pk)
    old.pk, old.sealed, old.map_facts, old.method_model = None, False, facts, None
    old.save()
    Estimate.objects.bulk_create(
        Estimate(run=old, **row)
        for row in new.estimates.values("parcel_id", "inputs", *ESTIMATE_FIELDS)
    )

    completing = import_module("valuation.migrations.0014_complete_earlier_runs")
    connection.check_constraints()
    with connection.schema_editor() as editor:
        completing.complete(apps, editor)

    row = listed(api)["000001"]
    assert (moved(row), row["roll_value"], row["change"]) == (moved(rows["000001"]), None, None)
    assert what_if(api, "000001", condition="C", living_area=900) == repaired | {"run": old.pk}
    assert api.get(f"{API}ratio-study/").json()["cod"] == new.study.summary["cod"]
    assert "price" in features(api.get(tile_url(16)), tmp_path)
    poor = {id for id, each in rows.items() if each["condition"] == "C"}
    assert set(listed(api, "condition=C")) == poor != set()
    assert client_with(Role.VIEWER, "town").get("/map/town/").status_code == 200
