import numpy as np
import pandas as pd
import pytest

from parcels.core.text import squash
from tests.samples import as_sales, sales_table
from valuation.core.price.inputs.leaky_names import reason_by_name
from valuation.core.price.inputs.protected import PROTECTED, is_protected
from valuation.core.price.inputs.screening import screen_attributes

SALES = sales_table()
PRICE, AREA, NOISE = (
    SALES["price"],
    SALES["living_area"],
    np.random.default_rng(1).lognormal(0, 0.12, len(SALES)),
)


def left_out(**columns):
    sales = as_sales(SALES.assign(**columns))
    labels = {f"attribute:{squash(name)}": name for name in columns}
    return {
        name.removeprefix("attribute:"): why
        for name, why in screen_attributes(sales, sales, labels).items()
    }


@pytest.mark.parametrize(
    "name",
    [
        "Price per sqft",
        "PPSF",
        "Prior Assessed Value",
        "Annual Tax",
        "Mortgage",
        "Sale Type",
        "OBJECTID",
        "MISCVAL",
        "SALETYPE",
    ],
)
def test_names_that_give_the_price_away(name):
    assert len(left_out(**{name: np.arange(len(SALES)) % 7})) == 1


@pytest.mark.parametrize(
    ("column", "reason"),
    [
        (PRICE * 0.35 * NOISE, "assessed value"),
        (np.log(PRICE), "too closely"),
        (1e9 / PRICE, "too closely"),
        (PRICE / AREA, "per area"),
        (1e4 * AREA / PRICE, "per area"),
        (pd.qcut(PRICE, 4, labels=False), "too closely"),
        (
            pd.qcut(PRICE, 8)
            .map(lambda band: f"{band.left // 1000:.0f}-{band.right // 1000:.0f}k")
            .astype("str"),
            "too closely",
        ),
        (np.random.default_rng(0).permutation(len(SALES)) + 500, "identifies"),
        (SALES["date"].str[:4].astype(int) - 2000, "when the parcel sold"),
        (SALES["date"], "a date"),
    ],
)
def test_contents_that_give_the_price_away_under_any_name(column, reason):
    assert reason in left_out(x17=column)["x17"]


@pytest.mark.parametrize(
    "name",
    [
        "upper_unit",
        "avenue",
        "near_costco",
        "salem_schools",
        "sales_floor_area",
        "insulation_r_value",
        "deeded acres",
        "Floor Area Ratio",
    ],
)
def test_names_that_only_look_like_it(name):
    assert left_out(**{name: np.arange(len(SALES)) % 7}) == {}


def test_a_yes_or_blank_column_and_a_figure_of_the_district_stay():
    income = PRICE.groupby(SALES["lon"].round(2)).transform("median") / 5
    assert left_out(waterfront=np.where(SALES.index % 9, None, "Y"), x17=income) == {}


def test_honest_attributes_stay():
    quality = (np.log(PRICE / AREA) * 6 + 8 * NOISE).round()
    assert (
        left_out(
            gross_area=(AREA * 1.3 * NOISE).round(),
            quality=quality,
            tax_district=PRICE.index % 4,
            valley_view=PRICE.index % 2,
        )
        == {}
    )


def test_a_column_that_only_sold_parcels_have():
    sales = as_sales(SALES.assign(x17=SALES.index % 3))
    unsold = sales.assign(parcel=sales["parcel"] + 1000, **{"attribute:x17": np.nan})
    assert screen_attributes(sales, pd.concat([sales, unsold]), {}) == {
        "attribute:x17": "Few but sold parcels have it."
    }


@pytest.mark.parametrize(
    "name",
    [
        *("Race", "Pct Black", "PCTHISP", "pct_white", "Religion", "Owner Sex", "Median Age"),
        *("Pct over 65", "share_female", "Age of Head", "NonWhiteShare", "Ethnicity", "% Asian"),
    ],
)
def test_traits_of_people_are_protected(name):
    assert is_protected(name)


def test_traits_of_people_are_known_by_their_levels():
    levels = np.resize(["White", "Black", "Hispanic"], len(SALES))
    assert left_out(x17=levels) == {"x17": PROTECTED}
    assert left_out(siding=np.resize(["White", "Black", "Red"], len(SALES))) == {}


@pytest.mark.parametrize(
    "name",
    [
        "Household Income",
        "Record No",
        "StreetNumber",
        "Deed Page",
        "Page",
        "Terms",
        "rem mblu block",
        "Tax Map",
    ],
)
def test_incomes_and_record_numbers_are_left_out(name):
    assert reason_by_name(name)


@pytest.mark.parametrize(
    "name", ["Terrace", "Effective Age", "Rental Income", "Number of Units", "Floor Number"]
)
def test_facts_about_the_property_with_like_names_stay(name):
    assert (reason_by_name(name), is_protected(name)) == (None, False)


def test_assigned_numbers_are_known_by_never_coinciding():
    rng = np.random.default_rng(3)
    pool = np.concatenate([np.arange(1000, 1600), np.arange(90_000, 90_300)])
    assigned, measured = (rng.choice(pool, len(SALES), replace=each) for each in (False, True))
    assert left_out(x17=assigned, x18=measured) == {"x17": "It identifies a record."}


def test_a_code_and_its_description_count_once():
    step = np.arange(len(SALES)) % 3
    codes, texts = np.array([["C", "B", "B+"], ["Avg", "Good", "Good +"]])[:, step]
    assert left_out(quality=codes, quality_text=texts) == {"qualitytext": "It repeats quality."}


@pytest.mark.parametrize(
    ("among_unsold", "is_left_out"), [(1, True), (NOISE / 2, True), (NOISE, False)]
)
def test_a_column_must_look_the_same_for_sold_and_unsold(among_unsold, is_left_out):
    sales = as_sales(SALES.assign(x17=NOISE[::-1].round(2)))
    unsold = sales.assign(parcel=sales["parcel"] + 1000, **{"attribute:x17": among_unsold})
    assert bool(screen_attributes(sales, pd.concat([sales, unsold]), {})) == is_left_out
