"""The county's accounts: the sample town's houses, with other classes and more attributes."""

import numpy as np
import pandas as pd

from operations.core.town.market import generate_town, office_roll, recorded_sales

ATTRIBUTES = 40
# Los Angeles has 200,000 usable sales for its 2.4 million parcels.
SOLD_SHARE = 1 / 12
CLASSES = {"House": 0.9, "Apartments": 0.03, "Commercial": 0.03, "Vacant": 0.04}
CONDOMINIUM_SHARE, MAX_UNITS = 0.12, 600
NEIGHBORHOOD_METRES, ZONE_METRES = 1200, 5000
# Each word's effect on the building's cost, or none.
_WORDS = {
    "wall": {"Stucco": 0, "Brick": 0.06, "Timber frame": -0.02, "Stone veneer": 0.1},
    "roof": {"Shingle": 0, "Tile": 0.04, "Metal": 0.01, "Flat": -0.03},
    "heating": {"Central": 0.02, "Wall": -0.02, "Floor": 0, "None": -0.06},
    "cooling": {"Central": 0.03, "Window": 0, "None": -0.02},
    "foundation": {"Slab": 0, "Raised": 0.01, "Basement": 0.05},
    "style": dict.fromkeys(["Ranch", "Spanish", "Craftsman", "Modern", "Tudor", "Colonial"], 0),
    "sewer": {"Public": 0, "Septic": 0},
    "topography": {"Level": 0, "Sloping": 0, "Steep": -0.02},
}
# Each count's mean, and the effect of one more.
_COUNTS = {
    "bathrooms": (2, 0.03),
    "half_baths": (0.5, 0.01),
    "fireplaces": (0.6, 0.015),
    "garage_spaces": (1.5, 0.02),
    "rooms": (6, 0),
    "sheds": (0.3, 0),
}
_MEASURES = ["porch", "deck", "garage", "attic", "basement", "frontage", "elevation"]


def generate_county(count: int, seed: int) -> pd.DataFrame:
    """One row for each account, in the order of the ids. A condominium's units share a `lot`."""
    county, rng = generate_town(count, seed), np.random.default_rng([seed, 10])
    county["lot"] = _lots(county, rng)
    is_unit = county["lot"].duplicated(keep=False)
    of_the_lot = ["left", "width", "front", "depth", "address", "year_built", "trees", "pool"]
    county[of_the_lot] = county.loc[county["lot"], of_the_lot].set_axis(county.index)
    county["land"] = county["land"].where(~is_unit, 0.4 * county["land"].to_numpy()[county["lot"]])
    county.loc[is_unit, "address"] += " Unit " + (county.index - county["lot"] + 1).astype("str")
    classes = rng.choice(list(CLASSES), count, p=list(CLASSES.values()))
    county["class"] = np.where(is_unit, "Condominium", classes)
    county["id"] = pd.Series(2_004_001_001 + county.index * 2).astype("str")
    county["neighborhood"] = "N" + _squares(county, NEIGHBORHOOD_METRES)
    county["school_district"] = "S" + _squares(county, ZONE_METRES)
    county["land"] *= 1 + 0.4 * np.sin(county["left"] / 7000) * np.cos(county["front"] / 9000)
    _add_attributes(county, rng)
    is_vacant = county["class"] == "Vacant"
    county.loc[is_vacant, ["living_area", "cost_new"]] = 0
    return county


def county_roll(county: pd.DataFrame, seed: int) -> pd.DataFrame:
    more = ["class", "school_district", *_WORDS, *_COUNTS, *_MEASURES, "zoning", "corner_lot"]
    roll = office_roll(county, seed).join(county[more])
    roll.loc[roll["class"] == "Vacant", ["year_built", "condition", "percent_good"]] = np.nan
    assert roll.shape[1] == 1 + ATTRIBUTES
    return roll


def county_sales(county: pd.DataFrame, seed: int) -> pd.DataFrame:
    sales = recorded_sales(county, seed)
    return sales.sample(round(SOLD_SHARE * len(county)), random_state=seed).sort_index()


def _lots(county: pd.DataFrame, rng: np.random.Generator) -> np.ndarray:
    """Most condominiums are small. Towers stand near the centre, where the first rows lie."""
    count, lots = len(county), np.arange(len(county))
    units = np.minimum(2 + rng.pareto(1.2, count // 20) * 6, MAX_UNITS).astype(int)
    units = units[units.cumsum() < CONDOMINIUM_SHARE * count]
    firsts = (count * rng.random(len(units)) ** np.where(units > 50, 4, 1.5)).astype(int)
    for first, size in zip(firsts, units, strict=True):
        lots[first : first + size] = lots[first]
    return lots


def _squares(county: pd.DataFrame, metres: int) -> pd.Series:
    column, row = ((county[axis] // metres + 50).astype(int) for axis in ("left", "front"))
    return (100 * column + row).astype("str")


def _add_attributes(county: pd.DataFrame, rng: np.random.Generator) -> None:
    count, effect = len(county), np.zeros(len(county))
    for name, words in _WORDS.items():
        shares = 0.5 ** np.arange(len(words))
        chosen = rng.choice(len(words), count, p=shares / shares.sum())
        county[name] = pd.Series(list(words)).take(chosen).set_axis(county.index)
        effect += np.array(list(words.values()))[chosen]
    for name, (mean, each) in _COUNTS.items():
        county[name] = rng.poisson(mean, count)
        effect += each * (county[name] - mean)
    for name in _MEASURES:
        county[name] = np.where(
            rng.random(count) < 0.2, np.nan, rng.lognormal(3, 0.6, count).round(1)
        )
    county["zoning"] = "Z" + pd.Series(
        rng.geometric(0.15, county["block"].max() + 1)[county["block"]]
    ).astype("str")
    county["corner_lot"] = np.where(county.index % 6 == 0, "Y", "N")
    county["cost_new"] *= np.exp(effect)
