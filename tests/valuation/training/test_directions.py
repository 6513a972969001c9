"""More is never worth less, even where the sales say so."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from tests.samples import as_sales, as_training_set, sales_table
from valuation.core.price.inputs.grades import order_of
from valuation.core.price.training.fitting import train_price_model

GRADES = ["D", "C-", "C", "C+", "B", "B+", "A", "A+"]


def perverse_town():
    """Bathrooms lower prices, large houses do in the west, and so does a B+. No A+ has sold."""
    table, rng = sales_table(700), np.random.default_rng(4)
    baths, step = rng.integers(1, 4, len(table)), rng.integers(0, 7, len(table))
    garage = rng.choice([np.nan, 1, 2], len(table))
    west = table["lon"] < -93.635
    change = 0.04 * step - 0.3 * (step == 5) - 0.08 * baths - 0.1 * (garage == 1)
    change = change - 1.2 * west * np.log(table["living_area"] / 1600)
    vectors = rng.normal(size=(len(table), 8)).astype("float32")
    vectors[:, 0] += 3 * np.log(table["living_area"] / 1600)
    return table.assign(
        price=(table["price"] * np.exp(change + 0.1 * vectors[:, 0])).round(),
        lot_area=rng.lognormal(9, 0.5, len(table)).round(),
        full_baths=baths,
        garage_cars=garage,
        quality=np.array(GRADES)[step],
        **{"class": np.where(table.index % 3, "house", "condo")},
    ), vectors


TABLE, VECTORS = perverse_town()


@pytest.fixture(scope="module")
def model():
    model = train_price_model(as_training_set(TABLE, aerial=VECTORS), "default", 0).model
    assert model.pictures
    return model


def prices_along(model, name, steps):
    parcels = as_sales(TABLE).head(250)
    parcels.loc[::7, "year_built"] = np.nan
    vectors = {"aerial": VECTORS[:250]}
    return np.array([model.value(parcels.assign(**{name: s}), vectors)[0]["price"] for s in steps])


@pytest.mark.parametrize(
    ("name", "steps"),
    [
        ("living_area", np.geomspace(400, 9000, 14)),
        ("lot_area", np.geomspace(500, 200_000, 8)),
        ("attribute:fullbaths", [0, 1, 1.5, 2, 3, 4, 12, 999]),
        ("attribute:garagecars", [np.nan, 1, 2, 3]),
        ("attribute:quality", ["E", *GRADES]),
        ("wear", np.linspace(2.99, 0, 9)),
    ],
)
def test_no_price_falls(model, name, steps):
    assert np.diff(prices_along(model, name, steps), axis=0).min() >= 0


def test_grades_still_earn_what_the_sales_show(model):
    worst, best = prices_along(model, "attribute:quality", ["D", "A+"])
    assert np.median(best / worst) > 1.1


def test_an_analyst_can_free_an_input_or_direct_another():
    choices = {"attribute:fullbaths": {"direction": 0}, "year_built": {"direction": -1}}
    model = train_price_model(replace(as_training_set(TABLE), choices=choices), "default", 0).model
    one, three = prices_along(model, "attribute:fullbaths", [1, 3])
    assert np.median(three / one) == pytest.approx(np.exp(-0.16), abs=0.04)
    assert np.diff(prices_along(model, "year_built", range(1920, 2020, 15)), axis=0).max() <= 0


@pytest.mark.parametrize(
    "order",
    [
        "D|C-|C|C+5|C+10|B--|B-|B|B+|A|A+|AA|X",
        "Po|Fa|TA|Gd|Ex",
        "POOR|FAIR (+)|AVG. (-)|AVERAGE|GOOD (-)|V Good-|EXCELLENT",
        "Very_Poor|Below Average|Average|Average +10|Above Average|Good|VERYGOODPLUS",
        "5 - Fair|3 - Average|Average/Good|1 - Good",
        "P|F|A|G|VG|E",
    ],
)
def test_grades_are_ordered_by_their_names(order):
    levels = order.split("|")
    assert order_of(pd.Series(sorted(levels)), [], is_named_as_grade=True) == levels


@pytest.mark.parametrize("levels", ["A|B|C", "Brick|Frame|Standard", "P|F|G"])
def test_other_codes_have_no_order(levels):
    assert order_of(pd.Series(levels.split("|")), [], is_named_as_grade=False) == []
