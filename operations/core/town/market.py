"""The town's houses, their true values, and what its office and its sales record of them."""

import numpy as np
import pandas as pd
from scipy.special import expit

from operations.core.town.layout import lay_out
from parcels.core.roles import CONDITIONS

ROLL_YEAR = 2025
# The planted discount: a share for each year of age, and more in condition B and C.
YEARLY_DISCOUNT = 0.004
CONDITION_DISCOUNTS = {"A": 0.0, "B": 0.08, "C": 0.22}
YEARLY_RISE = 0.04
SALE_NOISE = 0.05
SOLD_SHARE, GRADED_SHARE = 0.6, 0.7
GRADE_WORDS = {"A": "Good", "B": "Average", "C": "Poor"}
_DISTRICTS = np.array(["Southwest", "Southeast", "Northwest", "Northeast"])


def generate_town(count: int, seed: int) -> pd.DataFrame:
    """One row for each parcel. `condition`, `discount` and `value` are the truth."""
    rng = np.random.default_rng(seed)
    town = lay_out(count, rng)
    x, y = town["left"] + town["width"] / 2, town["front"] + town["depth"] / 2
    outwards = np.hypot(x, 1.3 * y).rank(pct=True)

    def by_block(spread: float) -> np.ndarray:
        return rng.normal(0, spread, town["block"].max() + 1)[town["block"]]

    town["id"] = [f"{number:06d}" for number in range(1, count + 1)]
    town["neighborhood"] = _DISTRICTS[(x > 0) + 2 * (y > 0)]
    town["lot_area"] = (town["width"] * town["depth"].abs()).round()
    town["year_built"] = (
        (1930 + 70 * outwards + by_block(10) + rng.normal(0, 14, count)).clip(1915, 2018).round()
    )
    town["living_area"] = (
        145 * (town["lot_area"] / 700) ** 0.4 * rng.lognormal(0, 0.22, count)
    ).round()
    town["storeys"] = 1 + (town["living_area"] > rng.normal(150, 25, count))
    town["bedrooms"] = (town["living_area"] / 45 + rng.normal(0, 0.5, count)).clip(1, 7).round()
    town["quality"] = rng.choice([1, 2, 3, 4], count, p=[0.15, 0.45, 0.3, 0.1])
    neglect = (
        (ROLL_YEAR - town["year_built"] - 60) / 45 + by_block(0.5) + rng.logistic(0, 0.7, count)
    )
    grades = pd.cut(neglect, [-np.inf, -0.7, 1.5, np.inf], labels=CONDITIONS)
    town["condition"] = grades.astype("str")
    # The roll knows of neither trees nor pools: only the orthophoto shows them.
    town["trees"] = rng.binomial(8, expit(by_block(0.7) + rng.normal(-0.5, 1.2, count)))
    town["pool"] = rng.random(count) < 0.15

    location = 0.25 * np.sin(x / 330 + 1) + 0.2 * np.cos(y / 260) + by_block(0.04)
    town["land"] = (
        85_000
        * (town["lot_area"] / 700) ** 0.5
        * np.exp(location + 0.05 * town["trees"] + 0.2 * town["pool"])
    )
    town["cost_new"] = 1_900 * town["living_area"] * 1.12 ** (town["quality"] - 2)
    town["discount"] = _discount(town, ROLL_YEAR)
    town["value"] = town["land"] + town["cost_new"] * (1 - town["discount"])
    return town


def office_roll(town: pd.DataFrame, seed: int) -> pd.DataFrame:
    """The roll: near the truth, with an appraiser's errors and with some grades missing."""
    rng, count = np.random.default_rng([seed, 1]), len(town)
    percent_good = (100 * (1 - town["discount"] + rng.normal(0, 0.03, count))).clip(5, 100).round()
    cost = (town["cost_new"] * rng.lognormal(0, 0.08, count)).round(-2)
    land = (town["land"] * rng.lognormal(0, 0.12, count)).round(-2)
    building = (cost * percent_good / 100).round(-2)
    facts = [
        "id",
        "address",
        "neighborhood",
        "year_built",
        "living_area",
        "lot_area",
        "storeys",
        "bedrooms",
        "quality",
    ]
    return town[facts].assign(
        roll_year=ROLL_YEAR,
        condition=town["condition"].map(GRADE_WORDS).where(rng.random(count) < GRADED_SHARE),
        percent_good=percent_good,
        replacement_cost=cost,
        land_value=land,
        building_value=building,
        total_value=land + building,
    )


def recorded_sales(town: pd.DataFrame, seed: int) -> pd.DataFrame:
    """Six years of sales in a rising market, a few of them between relatives."""
    rng = np.random.default_rng([seed, 2])
    sold = town[rng.random(len(town)) < SOLD_SHARE]
    days_ago = rng.integers(0, 6 * 365, len(sold))
    dates = pd.Timestamp(ROLL_YEAR, 12, 31) - pd.to_timedelta(days_ago, unit="D")
    value = sold["land"] + sold["cost_new"] * (1 - _discount(sold, dates.year.to_numpy()))
    price = (
        value * (1 + YEARLY_RISE) ** (-days_ago / 365) * rng.lognormal(0, SALE_NOISE, len(sold))
    ).round(-2)
    return pd.DataFrame(
        {
            "id": sold["id"],
            "sale_date": dates.strftime("%Y-%m-%d"),
            "sale_price": price.mask(rng.random(len(sold)) < 0.02, 1),
        }
    )


def _discount(town: pd.DataFrame, year: int | np.ndarray) -> pd.Series:
    by_age = YEARLY_DISCOUNT * (year - town["year_built"])
    return by_age + town["condition"].map(CONDITION_DISCOUNTS)
