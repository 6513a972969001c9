"""Every account gets a value, by a named method, with land and building apart."""

import numpy as np
import pandas as pd
import pytest

from tests.helpers import exported, read_csv, run
from tests.valuation.methods.conftest import API, TABLE, TRUTH, first_of
from valuation.core.methods import evidence
from valuation.core.ratio_study.statistics import cod

pytestmark = pytest.mark.django_db


def predicted(tmp_path, rows):
    rows.drop(columns=["sale_date", "sale_price"]).to_csv(tmp_path / "rows.csv", index=False)
    run("predict_price", tmp_path / "rows.csv", tmp_path / "out.csv")
    return read_csv(tmp_path / "out.csv")


def copies(id, **changes):
    row = TABLE[TABLE["id"] == id]
    count = len(next(iter(changes.values())))
    return row.iloc[[0] * count].assign(id=[f"new{n}" for n in range(count)], **changes)


def test_every_account_has_a_method_and_parts_that_add_up(roll):
    assert len(roll) == len(TABLE)
    assert (roll["land_price"] + roll["building_price"]).equals(roll["price"])
    assert (roll["price_low"] <= roll["price"]).all()
    assert (roll["price"] <= roll["price_high"]).all()
    methods = roll.groupby("property_class")["price_method"]
    assert (methods.get_group("House") == "market").mean() > 0.98
    assert set(methods.get_group("Utility")) == set(methods.get_group("Sliver")) == {"trend"}
    assert not roll.loc[roll["property_class"].isin(["Lot", "Sliver"]), "building_price"].any()


def test_no_class_is_absurd_though_one_is_assessed_at_half_the_level(roll):
    totals = roll[["price"]].assign(true=TRUTH["price"]).groupby(roll["property_class"]).sum()
    assert (totals["price"] / totals["true"]).between(0.8, 1.25).all()
    covered = TRUTH["price"].between(roll["price_low"], roll["price_high"])
    assert covered[roll["price_method"] != "market"].mean() > 0.85


def test_land_is_found_without_the_roll_s_help(roll):
    ratios = (roll["land_price"] / TRUTH["land"])[roll["property_class"].isin(["House", "Lot"])]
    assert cod(ratios.to_numpy()) < 12
    assert 0.8 < ratios.median() < 1.25


def test_land_rises_with_size_at_a_falling_rate_and_ignores_the_building(birch, tmp_path):
    house = first_of("House")
    land = predicted(tmp_path, copies(house, lot_area=[6000, 12000, 18000, 24000]))["land_price"]
    assert (np.diff(land) > 0).all()
    assert (np.diff(land, 2) < 0).all()
    rebuilt = copies(house, living_area=[1500, 2400], year_built=[1950, 2015])
    assert predicted(tmp_path, rebuilt)["land_price"].nunique() == 1


@pytest.mark.parametrize("name", ["House", "Flats", "Shop"])
def test_a_worse_condition_raises_the_discount_and_lowers_the_building_alone(analyst, name):
    url = f"{API}parcels/{first_of(name)}/what-if/"
    good, normal, poor = (
        analyst.post(url, {"changes": {"condition": grade}}, "application/json").json()
        for grade in "ABC"
    )
    assert good["discount"] < normal["discount"] < poor["discount"]
    assert good["price"] > normal["price"] > poor["price"]


def test_condition_leaves_the_land_alone_and_a_new_house_needs_no_repair(birch, tmp_path):
    graded = predicted(tmp_path, copies(first_of("House"), condition=[1, 3, 5]))
    assert graded["land_price"].nunique() == 1
    assert graded["building_price"].is_monotonic_decreasing
    new = predicted(tmp_path, copies(first_of("House"), condition=[3], year_built=[2023]))
    assert new["condition_cost"].item() == 0


def test_a_house_owes_nothing_to_the_roll_unless_it_is_unlike_every_sale(birch, tmp_path):
    house = first_of("House")
    alike = predicted(tmp_path, copies(house, total_value=[50_000, 900_000]))
    assert alike["price"].nunique() == 1
    palace = predicted(tmp_path, copies(house, living_area=[60_000], total_value=[9e6])).iloc[0]
    assert palace["price_method"] == "trend"
    assert 1.2 < palace["price"] / 9e6 < 1.7


@pytest.mark.parametrize("name", ["House", "Lot", "Flats", "Utility"])
def test_every_method_explains_its_price_to_the_dollar(analyst, birch, roll, name):
    id = first_of(name)
    found = analyst.get(f"{API}parcels/{id}/drivers/").json()
    assert found["typical_price"] + sum(d["amount"] for d in found["drivers"]) == roll["price"][id]
    compared = analyst.get(f"{API}parcels/{id}/comparables/").json()
    assert bool(compared["comparables"]) == (roll["price_method"][id] == "market")
    assert bool(compared["comparables"]) != bool(compared["reason"])
    for url in (f"parcels/{id}/", f"runs/{birch.runs.get().pk}/appeal/{id}/"):
        page = analyst.get(f"/j/birch/{url}")
        parts = page.context["parts"]
        assert parts["land"] + parts["as_new"] - parts["discount"] == roll["price"][id]
        assert f"<b>{roll['price_method'][id]}</b> method" in page.text


def test_an_analyst_chooses_another_method_and_takes_it_back(analyst, birch, roll, tmp_path):
    url = f"/j/birch/runs/{birch.runs.get().pk}/methods/"
    houses = analyst.get(url).context["groups"][0]
    assert houses["scores"]["market"]["cod"] < houses["scores"]["trend"]["cod"]
    analyst.post(url, {"group": houses["key"], "method": "cost"})
    run("estimate")
    chosen = exported(tmp_path)[roll["property_class"] == "House"]
    assert (chosen["price_method"] == "cost").mean() > 0.98
    assert cod((chosen["price"] / TRUTH["price"]).dropna().to_numpy()) < 10
    analyst.post(url, {"group": houses["key"], "method": ""})
    run("estimate")
    assert exported(tmp_path).equals(roll)
    assert birch.audit_entries.filter(actor="ana", text__startswith="Class House").count() == 2


def test_prices_far_off_the_roll_head_the_queue(analyst, write):
    cheap = first_of("House", 3)
    run("import_data", write(f"id,total_value\n{cheap},9000\n"))
    run("estimate")
    assert analyst.get("/j/birch/review/").context["rows"].items[0]["account"] == cheap


def test_a_roll_that_was_copied_from_the_sales_is_found_out():
    rng = np.random.default_rng(0)
    dates = pd.Series(pd.date_range("2020-01-01", periods=500))
    honest = pd.DataFrame(rng.normal(0, 0.1, (500, 2)), columns=["trend", "market"])
    assert evidence.hindsight(honest, dates) < 1.1
    copied = honest.assign(trend=honest["trend"].where(dates > dates[400], 0))
    assert evidence.hindsight(copied, dates) > evidence.COPIED
