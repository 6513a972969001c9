"""Values and intervals where sales are thin, incomplete or falling."""

import numpy as np
import pandas as pd
import pytest

from tests.samples import as_sales, as_training_set, sales_table
from valuation.core.price.training.fitting import train_price_model


def valued_by(sold, unseen):
    model = train_price_model(as_training_set(sold), "default", 0).model
    unseen = as_sales(unseen)
    valued = model.value(unseen, {})[0]
    return valued.assign(
        ratio=valued["price"] / unseen["price"],
        covered=unseen["price"].between(valued["price_low"], valued["price_high"]),
    )


def shops(count, seed):
    table = sales_table(count, seed).assign(id=lambda t: "shop" + t["id"], **{"class": "shop"})
    scatter = np.random.default_rng(seed).lognormal(1, 0.4, count)
    return table.assign(price=(table["price"] * scatter).round())


def test_a_few_scattered_sales_give_their_class_wide_intervals():
    houses = sales_table(120).assign(**{"class": "house"})
    covered = [
        valued_by(pd.concat([houses, shops(6, seed)], ignore_index=True), shops(300, 9))["covered"]
        for seed in range(1, 4)
    ]
    assert np.mean(covered) > 0.83


def test_intervals_hold_for_buildings_without_an_area():
    sold, unseen = sales_table(500).drop(columns="bedrooms"), sales_table(600, seed=1)
    sold.loc[::14, "living_area"] = np.nan
    assert valued_by(sold, unseen.assign(living_area=np.nan))["covered"].mean() > 0.87


def test_values_follow_a_market_that_turns():
    def fallen(table):
        years = (pd.to_datetime(table["date"]) - pd.Timestamp("2022-11-01")).dt.days.clip(0) / 365
        return table.assign(price=(table["price"] * 0.6**years).round())

    latest = fallen(sales_table(4000, seed=1).query("date > '2023-10-10'"))
    valued = valued_by(fallen(sales_table(300)), latest)
    assert valued["ratio"].median() == pytest.approx(1, abs=0.03)
    assert valued["covered"].mean() > 0.8
