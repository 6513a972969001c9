"""A generated roll of many classes, whose true land values and prices are known."""

import numpy as np
import pandas as pd

# Of each class: its share of the parcels, the share of them that has sold, and the roll's level.
CLASSES = {
    "House": (0.85, 0.35, 0.7),
    "Lot": (0.08, 0.2, 0.7),
    "Sliver": (0.025, 0, 0.7),
    "Shop": (0.025, 0.3, 0.35),
    "Flats": (0.015, 0.25, 0.7),
    "Utility": (0.005, 0, 0.7),
}
SCALE = "--condition-scale=A=1,2;B=3;C=4,5"


def whole_town(count=1500, seed=0, split=None):
    """Returns the roll with its sales, and the truth at the last sale's date.

    The roll has totals alone, or with `split` calls that share of every built parcel land.
    """
    rng = np.random.default_rng(seed)
    shares, turnover, levels = np.transpose(list(CLASSES.values()))
    kinds = np.searchsorted(shares.cumsum(), (np.arange(count) + 0.5) / count)
    names = np.array(list(CLASSES))[kinds]
    is_built = np.isin(names, ["House", "Shop", "Flats"])
    east, north = rng.random((2, count))
    lot = rng.lognormal(9.4, 0.55, count) * np.where(names == "Flats", 5, 1)
    lot = np.where(names == "Sliver", rng.uniform(200, 700, count), lot).round()
    place = 0.9 * east + 0.7 * np.exp(-((north - 0.3) ** 2 + (east - 0.4) ** 2) / 0.05)
    land = 45_000 * np.exp(place) * (lot / 12_000) ** 0.4 * np.where(names == "Sliver", 0.02, 1)
    area = rng.lognormal(7.4, 0.3, count) * np.select([names == "Shop"], [2], 1)
    area = (area * np.where(names == "Flats", rng.lognormal(2.5, 0.9, count), 1)).round()
    built, grade = rng.integers(1930, 2024, count), rng.choice([1, 2, 3, 3, 3, 4, 5], count)
    left = np.exp(-0.004 * (2024 - built) - 0.07 * (grade - 1))
    building = 330 * area**0.92 * left * rng.lognormal(0, 0.04, count) * is_built
    price = land + building + (names == "Utility") * rng.lognormal(15, 1, count)
    roll = (price * levels[kinds] * rng.lognormal(0, 0.12, count)).round(-2).clip(100)
    days, is_sold = rng.integers(0, 1400, count), rng.random(count) < turnover[kinds]
    paid = price * np.exp((days - 1400) / 7000 + rng.normal(0, 0.06, count))
    dates = pd.Timestamp("2020-03-01") + pd.to_timedelta(days, unit="D")
    table = pd.DataFrame(
        {
            "id": [f"{number:05d}" for number in range(count)],
            "address": [f"{number} Birch St" for number in range(count)],
            "lon": (-93.65 + 0.05 * east).round(6),
            "lat": (42 + 0.05 * north).round(6),
            "class": names,
            "neighborhood": [f"N{n}" for n in (east * 3).astype(int) + 3 * (north * 2).astype(int)],
            "lot_area": lot,
            "living_area": np.where(is_built, area, np.nan),
            "year_built": np.where(is_built, built, np.nan),
            "condition": pd.Series(grade, dtype="Int64").where(is_built),
            "total_value": roll,
            "sale_date": dates.strftime("%Y-%m-%d").where(is_sold),
            "sale_price": np.where(is_sold, paid.round(-2), np.nan),
        }
    )
    if split:
        table["land_value"] = (roll * np.where(is_built, split, 1)).round()
        table["building_value"] = roll - table["land_value"]
    return table, pd.DataFrame({"land": land, "price": price}, table["id"])
