from datetime import date

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import ExtraTreesRegressor

from parcelsight.errors import NotEnoughDataError
from parcelsight.model_file import dump_model, load_model
from tests.samples import as_sales, as_training_set, sales_table
from valuation.core.explanations.comparables import comparable_sales
from valuation.core.explanations.drivers import value_drivers
from valuation.core.price.inputs.window import Window, training_sales
from valuation.core.price.learners import LEARNERS
from valuation.core.price.model import Inputs, PriceModel
from valuation.core.price.training.fitting import train_price_model
from valuation.core.price.training.training_set import to_examples
from valuation.core.price.training.validation import score_model
from valuation.core.ratio_study.statistics import cod

TABLE = sales_table(600)
UNSEEN = as_training_set(sales_table(1500, seed=1).assign(id=lambda table: "new" + table["id"]))
UNSEEN.sales["parcel"] = pd.array([None] * len(UNSEEN.sales), "Int64")


def trained_on(table, method="default", **vectors):
    return train_price_model(as_training_set(table, **vectors), method, seed=0)


@pytest.fixture(scope="module")
def model():
    return load_model(dump_model(trained_on(TABLE).model), PriceModel)


def value(model, parcels, **changes):
    return model.value(parcels.assign(**changes), {})[0]


def test_unseen_sales_are_priced_near_the_noise_with_honest_intervals(model):
    scores = score_model(model, UNSEEN)
    assert scores["cod"] < 4.8  # the planted noise alone gives 4.0
    assert scores["median_ratio"] == pytest.approx(1, abs=0.01)
    assert 0.87 < scores["interval_coverage"] < 0.94


def test_a_parcels_own_sale_hardly_moves_its_price(model):
    is_raised = TABLE.index % 40 == 0
    raised = trained_on(TABLE.assign(price=TABLE["price"].mask(is_raised, TABLE["price"] * 1.1)))
    own = as_sales(TABLE)[is_raised]
    moved = np.log(value(raised.model, own)["price"] / value(model, own)["price"]) / np.log(1.1)
    assert moved.mean() < 0.3
    assert 0 < raised.chasing < 0.3


def test_parcels_that_differ_only_in_id_get_one_price(model):
    sold = as_sales(TABLE)
    twins = sold[::-1].assign(parcel=sold["parcel"] + 10_000, id="twin")
    assert value(model, twins).sort_index().equals(value(model, sold))


def test_the_seed_does_not_move_the_default_model(model):
    other = train_price_model(as_training_set(TABLE), "default", seed=5).model
    assert value(other, UNSEEN.sales).equals(value(model, UNSEEN.sales))


@pytest.mark.parametrize(
    "method", ["default", "hedonic", "spatial-autoregressive", "extra-trees", "nn-features"]
)
def test_every_model_learns_and_never_rewards_wear(method):
    model, parcels = (
        load_model(dump_model(trained_on(TABLE.head(300), method).model), PriceModel),
        UNSEEN.sales.head(200),
    )
    assert score_model(model, UNSEEN)["cod"] < 0.5 * cod(1 / UNSEEN.sales["price"].to_numpy())
    prices = np.array(
        [value(model, parcels, wear=wear)["price"] for wear in (0.25, 0.75, 1.5, 2.25, 2.75)]
    )
    assert (np.diff(prices, axis=0) <= 0).all()
    assert np.median(prices[0] / prices[-1]) > 1.05


def test_wear_earns_nothing_even_where_worn_houses_sold_for_more():
    model = trained_on(TABLE.assign(condition=6 - TABLE["condition"])).model
    assert (
        value(model, UNSEEN.sales, wear=2.75)["price"]
        <= value(model, UNSEEN.sales, wear=0.25)["price"]
    ).all()


def test_condition_cost_is_the_models_own_gain_in_condition_a(model):
    standing, mended = value(model, UNSEEN.sales), value(model, UNSEEN.sales, wear=model.wear_of_a)
    expected = (mended["price"] - standing["price"]).where(UNSEEN.sales["wear"] >= 1, 0)
    assert (standing["condition_cost"] - expected).abs().max() <= 1


def test_stored_trees_predict_as_scikit_learn_does():
    examples = to_examples(as_training_set(TABLE), takes_vectors=False)
    ours, unseen = (
        LEARNERS["extra-trees"].fit(examples, seed=3),
        examples.schema.encode(UNSEEN.sales),
    )
    scale = ours.standardiser
    theirs = ExtraTreesRegressor(random_state=3).fit(
        scale.columns(examples.matrix), scale.label(examples.log_prices)
    )
    assert ours.predict(unseen) == pytest.approx(
        scale.log_prices(theirs.predict(scale.columns(unseen))), abs=1e-3
    )


def pictured(worth):
    """Sales with something that only their pictures show. A fifth have no picture."""
    rng = np.random.default_rng(2)
    vectors = rng.normal(size=(len(TABLE), 24)).astype("float32")
    table = TABLE.assign(price=(TABLE["price"] * np.exp(worth * vectors[:, 0])).round())
    vectors[::5] = np.nan
    return table, vectors


@pytest.mark.parametrize(("worth", "used"), [(0.1, True), (0, False)])
def test_pictures_must_earn_their_place(worth, used):
    table, vectors = pictured(worth)
    trained = trained_on(table, aerial=vectors)
    evidence = trained.pictures["aerial"]
    assert (
        evidence["used"],
        "aerial" in trained.model.encoders,
        evidence["gain_percent"] > 25,
    ) == (used,) * 3
    assert (
        evidence["gain_percent_interval"][0]
        <= evidence["gain_percent"]
        <= evidence["gain_percent_interval"][1]
    )


def test_the_published_networks_read_pictures():
    table, vectors = pictured(0.4)
    scores = {}
    for method in ("nn-image", "nn-fusion"):
        trained = trained_on(table, method, aerial=vectors)
        scores[method] = np.corrcoef(trained.held_out[["estimate", "price"]].T)[0, 1]
    assert 0.6 < scores["nn-image"] < scores["nn-fusion"]
    reasons = trained.model.value(as_sales(table), {"aerial": vectors})[0]["price_reason"]
    assert reasons.notna().tolist() == np.isnan(vectors[:, 0]).tolist()


def test_a_predicted_condition_that_misleads_is_not_used():
    training_set = as_training_set(TABLE)
    training_set.sales["wear"] = np.random.default_rng(0).permutation(training_set.sales["wear"])
    trained = train_price_model(training_set, "default", 0)
    assert not trained.pictures["predicted_condition"]["used"]
    assert trained.model.schema.wear_column == "given_wear"


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"living_area": 90_000}, "over 3 times the largest sold"),
        ({"living_area": np.nan, "year_built": np.nan}, "no building on record"),
        ({"longitude": -92.5}, "No parcel has sold within 20 km"),
    ],
)
def test_a_parcel_unlike_any_sold_is_declined(model, change, reason):
    valued = value(model, UNSEEN.sales.head(1), **change).iloc[0]
    assert np.isnan(valued["price"])
    assert reason in valued["price_reason"]


def test_classes_get_their_own_slopes_and_a_rare_one_is_declined():
    kinds = np.where(TABLE.index < 3, "mill", np.where(TABLE.index % 2, "house", "condo"))
    prices = TABLE["price"] * np.where(kinds == "condo", (TABLE["living_area"] / 1600) ** 0.5, 1)
    model, parcels = (
        trained_on(TABLE.assign(price=prices.round(), **{"class": kinds})).model,
        UNSEEN.sales.head(100),
    )

    def elasticity(kind):
        small, large = (
            value(model, parcels, property_class=kind, living_area=area)["price"]
            for area in (1200, 2400)
        )
        return np.log2(large / small).median()

    assert elasticity("condo") - elasticity("house") == pytest.approx(0.5, abs=0.12)
    assert "class mill" in value(model, parcels, property_class="mill")["price_reason"].iloc[0]


@pytest.mark.parametrize(
    "change",
    [
        {"living_area": np.nan},
        {"longitude": np.nan, "latitude": np.nan},
        {"date": pd.Timestamp("2029-01-01")},
    ],
)
def test_what_the_sales_cannot_tell_widens_the_interval(model, change):
    known, unknown = value(model, UNSEEN.sales), value(model, UNSEEN.sales, **change)
    assert (
        np.log(unknown["price_high"] / unknown["price_low"])
        / np.log(known["price_high"] / known["price_low"])
    ).median() > 1.8


def test_the_index_follows_the_planted_rise(model):
    factor = model.index.factors(
        pd.Series([pd.Timestamp("2020-06-01")]), pd.Series(["x"]), pd.Timestamp("2023-06-01")
    )
    assert factor == pytest.approx(np.exp(1095 / 7000), abs=0.02)


def test_drivers_add_up_and_point_the_right_way(model):
    valued, inputs = model.value(as_sales(TABLE).head(1).assign(living_area=3000.0, wear=2.75), {})
    price = valued["price"].item()
    explained = value_drivers(model, Inputs.from_bytes(inputs.to_bytes()[0]), price)
    amounts = {driver["name"]: driver["amount"] for driver in explained["drivers"]}
    assert explained["typical_price"] + sum(amounts.values()) == price
    assert amounts["living area"] > 0.25 * price > 0 > amounts["condition"]
    typical = model.typical.copy()
    typical[2] = inputs.matrix[0, 2]
    assert explained["typical_price"] == pytest.approx(
        np.exp(model.ensemble.predict(typical[None], inputs.folds)), abs=5
    )


def test_comparables_are_five_like_sales_of_other_parcels(model):
    own = as_sales(TABLE).head(1).assign(date=pd.Timestamp("2023-10-01"))
    valued, inputs = model.value(own, {})
    found = pd.DataFrame(
        comparable_sales(
            model, inputs, own["parcel"].item(), valued["price"].item(), own["date"].item()
        )
    )
    assert len(set(found["id"]) - {own["id"].item()}) == 5
    assert (
        found[["sale_price", "time_adjustment", "other_adjustments"]]
        .sum(axis="columns")
        .equals(found["adjusted_price"])
    )
    assert found["adjusted_price"].median() == pytest.approx(valued["price"].item(), rel=0.08)
    assert found["living_area"].median() == pytest.approx(own["living_area"].item(), rel=0.2)


def test_a_sale_older_than_its_building_does_not_price_the_building(model):
    lots = sales_table(40, seed=5).assign(
        id=lambda t: "lot" + t["id"], year_built=2024, price=lambda t: t["price"] / 5
    )
    with_lots = trained_on(pd.concat([TABLE, lots], ignore_index=True)).model
    assert value(with_lots, UNSEEN.sales)["price"].equals(value(model, UNSEEN.sales)["price"])
    assert np.exp(with_lots.unbuilt_effect) == pytest.approx(0.2, abs=0.05)


def test_the_window_is_six_years_or_more_when_sales_are_few():
    def dated(count):
        return pd.DataFrame(
            {"date": pd.date_range("2005-01-01", "2025-01-01", count), "year_built": 1950}
        )

    assert training_sales(dated(5000), Window())[1]["first"][:7] == "2019-01"
    assert training_sales(dated(800), Window())[1]["used"] == 500
    assert (
        training_sales(dated(5000), Window(valuation_date=date(2020, 1, 1)))[1]["last"][:7]
        == "2019-12"
    )
    with pytest.raises(NotEnoughDataError, match="at least 30 valid sales. There are 12"):
        training_sales(dated(12), Window())


def test_one_stray_date_does_not_stretch_the_trend(model):
    stray = trained_on(TABLE.assign(date=TABLE["date"].mask(TABLE.index == 0, "2026-12-01"))).model
    late, usual = (
        value(each, UNSEEN.sales, date=pd.Timestamp("2026-12-01")) for each in (stray, model)
    )
    assert (late["price"] / usual["price"]).median() == pytest.approx(1, abs=0.03)


def test_a_slipped_number_counts_as_blank():
    model = trained_on(TABLE.head(150).assign(floors=lambda t: 1 + t.index % 3)).model
    slipped, blank = (value(model, UNSEEN.sales, **{"attribute:floors": n}) for n in (999, np.nan))
    assert slipped.equals(blank)


@pytest.fixture(scope="module")
def mixed_model():
    lots = sales_table(80, seed=3).assign(
        living_area=np.nan, year_built=np.nan, condition=np.nan, price=lambda t: t["price"] / 6
    )
    shops = sales_table(7, seed=4).assign(price=lambda t: t["price"] * 3)
    classes = pd.concat({"house": TABLE, "lot": lots, "shop": shops}, names=["class"]).reset_index(
        level=0
    )
    return trained_on(
        classes.assign(id=classes["class"] + classes["id"]).reset_index(drop=True)
    ).model


def test_a_house_with_no_area_on_record_is_not_priced_as_a_lot(mixed_model):
    valued, prices = (
        value(mixed_model, UNSEEN.sales, property_class="house", living_area=np.nan),
        UNSEEN.sales["price"],
    )
    assert (valued["price"] / prices).median() == pytest.approx(1, abs=0.06)
    assert prices.between(valued["price_low"], valued["price_high"]).mean() > 0.8


def test_a_lot_with_a_placeholder_year_is_not_priced_as_a_house(model, mixed_model):
    lot = {"living_area": 0, "year_built": 1900}
    assert value(model, UNSEEN.sales, **lot)["price"].isna().all()
    assert (
        value(mixed_model, UNSEEN.sales, property_class="lot", **lot)["price"]
        / UNSEEN.sales["price"]
    ).median() < 0.25


def test_a_small_class_keeps_its_own_level(mixed_model):
    valued = value(mixed_model, UNSEEN.sales, property_class="shop")
    assert (valued["price"] / UNSEEN.sales["price"]).median() == pytest.approx(3, rel=0.07)


def test_lots_sold_in_the_year_of_construction_do_not_lower_finished_new_houses(model):
    lots = sales_table(40, seed=5).assign(
        id=lambda t: "lot" + t["id"], price=lambda t: t["price"] / 5
    )
    lots["year_built"] = lots["date"].str[:4].astype(int)
    resold = sales_table(15, seed=6).query("date > '2022'").assign(id=lambda t: "new" + t["id"])
    resold["price"] *= np.exp(0.003 * (2020 - resold["year_built"]))
    with_lots = trained_on(
        pd.concat([TABLE, lots, resold.assign(year_built=2020)], ignore_index=True)
    ).model
    finished = {"year_built": 2021, "date": pd.Timestamp("2023-09-01")}
    mixed, plain = (value(each, UNSEEN.sales, **finished)["price"] for each in (with_lots, model))
    assert (mixed / plain).median() == pytest.approx(1, abs=0.08)
