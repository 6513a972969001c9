import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from operations.core.town.market import CONDITION_DISCOUNTS, YEARLY_DISCOUNT, generate_town
from operations.services.demo import load_town
from tests.helpers import exported, run
from tests.samples import as_sales, sales_table
from valuation.core.discount.cost import fit_cost_discount
from valuation.core.discount.market import fit_market_discount

PLANTED = {
    "B against A": CONDITION_DISCOUNTS["B"],
    "C against A": CONDITION_DISCOUNTS["C"],
    "ten more years": 10 * YEARLY_DISCOUNT,
}


@pytest.mark.django_db
@pytest.mark.parametrize("basis", ["cost", "market"])
def test_the_planted_discounts_lie_within_their_intervals(tmp_path, basis):
    """A 95% interval misses now and then, so several towns are judged together."""
    found = []
    for seed in range(8):
        load_town(f"town-{seed}", tmp_path, 1500, seed, pictures=False)
        found += run("train_discount", f"--basis={basis}", f"--jurisdiction=town-{seed}")["effects"]
    effects = pd.DataFrame(found).assign(planted=lambda rows: rows["effect"].map(PLANTED))
    assert effects.groupby("effect")["discount"].mean().to_dict() == pytest.approx(PLANTED, rel=0.1)
    of_condition = effects[effects["effect"].str.contains("against")]
    assert of_condition["planted"].between(of_condition["low"], of_condition["high"]).sum() >= 14
    assert (of_condition["high"] - of_condition["low"]).max() < 0.06

    run("estimate", "--jurisdiction=town-0")
    figures = exported(tmp_path, "--jurisdiction=town-0")
    errors = figures["discount"] - generate_town(1500, 0).set_index("id")["discount"]
    assert set(figures["discount_basis"]) == {basis}
    assert errors[figures["condition"].notna()].abs().median() < 0.03


@pytest.mark.django_db
def test_the_published_regression_has_the_remaining_share_as_its_response(tmp_path):
    load_town("town", tmp_path, 600, pictures=False)
    recorded = run("train_discount")["published_regression"]["recorded"]
    terms = {row["term"]: row["coefficient"] for row in recorded["terms"]}
    assert [terms[name] for name in ("year built", "B", "C")] == pytest.approx(
        [0.004, -0.08, -0.22], rel=0.1
    )
    assert recorded["sigma"] == pytest.approx(0.03, rel=0.1)


def market(table, share=0.7):
    sales = as_sales(table)
    return fit_market_discount(sales.assign(age=2022 - sales["year_built"]), (), share, 0)


def test_a_premium_for_old_houses_gives_zero_and_says_why():
    table = sales_table()
    model, _, account = market(
        table.assign(year_built=3944 - table["year_built"], condition=6 - table["condition"])
    )
    assert model.discounts(np.array([0, 90]), np.array([0.5, 2.5])).tolist() == [0, 0]
    assert "no loss with age" in account["notes"][0]


def test_old_houses_in_dear_places_still_show_their_loss():
    table = sales_table(1500)
    east = (table["lon"] - table["lon"].min()) / np.ptp(table["lon"])
    older = (50 * east).round()
    table = table.assign(
        year_built=table["year_built"] - older, price=table["price"] * np.exp(east - 0.003 * older)
    )
    assert table["year_built"].corr(table["price"]) < 0
    model, _, _ = market(table)
    assert np.diff(model.discounts(np.array([20, 100]), np.array([1.5, 1.5]))) > 0.12


def test_a_smaller_building_share_means_a_larger_discount():
    fits = [market(sales_table(), share) for share in (0.9, 0.5)]
    low, high = (model.discounts(np.array([50]), np.array([1.5])) for model, _, _ in fits)
    assert high > 1.25 * low
    assert fits[0][2]["building_share_from"] == "the jurisdiction's setting"


def buildings(remaining, count=400, seed=0):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "id": np.arange(count).astype("str"),
            "age": rng.integers(0, 150, count),
            "wear": rng.choice([0.5, 1.5, 2.5], count),
        }
    )
    return frame.assign(property_class=rng.choice(["house", "trailer"], count), remaining=remaining)


def test_the_cost_discount_bends_with_age_and_differs_by_class():
    model, _, scores = fit_cost_discount(
        buildings(
            lambda b: (
                1 - np.minimum(b["age"], 50) / np.where(b["property_class"] == "house", 150, 60)
            ),
            1000,
        ),
        0,
    )
    assert scores["r2"] > 0.97
    houses = pd.DataFrame({"age": [25, 70, 140], "wear": 1.5, "property_class": "House"})
    assert model.for_parcels(houses) == pytest.approx([1 / 6, 1 / 3, 1 / 3], abs=0.02)


@settings(max_examples=10)
@given(st.integers(0, 10**6), st.floats(-0.01, 0.01), st.floats(-0.3, 0.3))
def test_no_roll_makes_the_discount_fall_or_leave_its_range(seed, yearly, by_wear):
    noise = np.random.default_rng(seed).normal(0, 0.1, 100)
    model, _, _ = fit_cost_discount(
        buildings(
            lambda b: (0.6 + yearly * (b["age"] - 75) + by_wear * (b["wear"] - 1.5) + noise).clip(
                0.01, 1
            ),
            100,
            seed,
        ),
        0,
    )
    grid = np.array(
        [model.discounts(np.arange(300), np.full(300, wear)) for wear in (0.1, 0.9, 1.5, 2.9)]
    )
    assert min(np.diff(grid, axis=0).min(), np.diff(grid, axis=1).min()) >= -1e-12
    assert 0 <= grid.min() <= grid.max() <= 1


@pytest.mark.parametrize("seed", range(6))
def test_a_town_with_no_new_houses_keeps_a_sane_discount(seed):
    table = sales_table(400, seed)
    usual, old = (
        market(rows)[0].discounts(np.array([70]), np.array([1.5]))
        for rows in (table, table[table["year_built"] < 1990])
    )
    assert old == pytest.approx(usual, abs=0.12)


def test_lots_sold_as_new_houses_do_not_hide_the_loss_with_age():
    lots = sales_table(25, 1).assign(
        id=lambda t: "lot" + t["id"], year_built=2020, price=lambda t: t["price"] / 5
    )
    plain, mixed = (
        market(rows)[0].discounts(np.array([70]), np.array([1.5]))
        for rows in (sales_table(), pd.concat([sales_table(), lots], ignore_index=True))
    )
    assert mixed == pytest.approx(plain, abs=0.03)
