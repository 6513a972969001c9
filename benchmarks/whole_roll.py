"""Whole rolls as an appraiser reads them: who is valued, what moves, and how right the land is."""

import sys
from dataclasses import dataclass

import numpy as np
import pandas as pd

from benchmarks.datasets import LEBANON_OPTIONS, hash_of, read
from benchmarks.harness import Installation, installation, show
from tests.whole_town import SCALE, whole_town
from valuation.core.fields import FAR_OFF
from valuation.core.ratio_study.statistics import cod

FOLDS = 5
LARGE_CLASS = 15
BURLINGTON_COLUMNS = {
    "id": "AccountNumber",
    "class": "LandUse",
    "lot_area": "CurrentAcres",
    "living_area": "FinishedArea",
    "year_built": "YearBlt",
    "total_value": "CurrentValue",
    "land_value": "CurrentLandValue",
    "building_value": "CurrentBuildingValue",
}


@dataclass
class Town:
    slug: str
    rows: pd.DataFrame
    ids: pd.Series
    # The classes of houses, and then of condominiums.
    homes: list[str]
    options: list[str]


def lebanon() -> Town:
    rows = read("lebanon/nhdra.csv", header=1)
    return Town("lebanon", rows, rows["rem pid"].str.strip(), ["1010", "1020"], [*LEBANON_OPTIONS])


def burlington() -> Town:
    rows = read("burlington/property_details.csv")
    rows[["longitude", "latitude"]] = rows.pop("PropertyCenterPoint").str.extract(r"\((.+), (.+)\)")
    rows["percent_good"] = 100 * (1 - pd.to_numeric(rows.pop("Depreciation"), errors="coerce"))
    options = [f"--column={role}={name}" for role, name in BURLINGTON_COLUMNS.items()]
    homes = ["Single Family", "Residential Condo"]
    return Town("burlington", rows, rows["AccountNumber"], homes, options)


def exported(installed: Installation, command: str, slug: str) -> pd.DataFrame:
    installed.run(command, out := installed.folder / "out.csv", f"--jurisdiction={slug}")
    return pd.read_csv(out, dtype={"id": "str", "property_class": "str"}, index_col="id")


def valued(
    installed: Installation, rows: pd.DataFrame, slug: str, options: list[str], *dated: str
) -> pd.DataFrame:
    where = f"--jurisdiction={slug}"
    installed.run("import_data", installed.save(rows, "in.csv"), where, *options)
    installed.run("revalue", where, *dated)
    return exported(installed, "export_estimates", slug)


def movement(town: Town, roll: pd.DataFrame) -> dict[str, object]:
    """Against the roll, after the general move of houses."""
    roll = roll[roll["roll_value"] > 0]
    changes = roll["price"] / roll["roll_value"]
    general = changes[roll["property_class"] == town.homes[0]].median()
    classes = roll.groupby("property_class")[["price", "roll_value"]]
    totals = classes.sum()[classes.size() >= LARGE_CLASS]
    moves = np.log(totals["price"] / totals["roll_value"] / general).abs()
    return {
        "town": town.slug,
        "on the roll": len(roll),
        "unpriced": roll["price"].isna().sum(),
        "parts differ": (roll["land_price"] + roll["building_price"] != roll["price"]).sum(),
        **roll["price_method"].value_counts(),
        "furthest class": moves.idxmax(),
        "by": np.exp(moves.max()),
        "far off": (np.log(changes / general).abs() > np.log(FAR_OFF)).sum(),
    }


def held_out(installed: Installation, town: Town, day: str) -> pd.DataFrame:
    """Each parcel's figures from a jurisdiction that was never told its prices."""
    prices = [name for name in town.rows if name.lower().replace(" ", "").endswith("saleprice")]
    folds, parts = town.ids.map(hash_of) % FOLDS, []
    for fold in range(FOLDS):
        rows = town.rows.copy()
        rows.loc[folds == fold, prices] = ""
        roll = valued(installed, rows, f"{town.slug}-{fold}", town.options, f"--date={day}")
        parts.append(roll[roll.index.isin(town.ids[folds == fold])])
    return pd.concat(parts)


def accuracy(town: Town, sales: pd.DataFrame, unseen: pd.DataFrame) -> dict[str, object]:
    """The trended roll has the roll's COD, as one factor moves every value."""
    sold = sales.loc[sales["in_study"], ["adjusted_price"]].join(unseen)
    others = sold[~sold["property_class"].isin(town.homes) & (sold["roll_value"] > 0)]
    lots = others[others["building_price"] == 0]
    found: dict[str, object] = {"town": town.slug}
    for name, rows, own in (("others", others, "price"), ("lots", lots, "land_price")):
        ours, rolls = (rows[each] / rows["adjusted_price"] for each in (own, "roll_value"))
        found[name] = len(rows)
        if len(rows):
            found |= {f"{name} COD": cod(ours.to_numpy()), f"{name} roll": cod(rolls.to_numpy())}
    return found


def real_towns(installed: Installation) -> None:
    moves, scores = [], []
    for town in (lebanon(), burlington()):
        moves.append(movement(town, valued(installed, town.rows, town.slug, town.options)))
        sales = exported(installed, "export_sales", town.slug)
        day = installed.run("ratio_study", f"--jurisdiction={town.slug}")["valuation_date"]
        scores.append(accuracy(town, sales, held_out(installed, town, day)))
    show("Whole rolls", moves)
    show("Held-out sales outside houses and condominiums, untrimmed", scores)


def generated_land(installed: Installation, seed: int, lots_sell: bool) -> dict[str, object]:
    """The roll calls a quarter of every total land, which says nothing of it."""
    table, truth = whole_town(3000, seed, split=0.25)
    if not lots_sell:
        table.loc[table["class"] == "Lot", ["sale_price", "sale_date"]] = None
    roll = valued(installed, table, f"town-{seed}-{lots_sell:d}", [SCALE])
    ratios = (roll["land_price"] / truth["land"]).groupby(roll["property_class"])
    sites = pd.concat(ratios.get_group(name) for name in ("House", "Lot")).to_numpy()
    return {"seed": seed, "lots sell": lots_sell, "COD": cod(sites), "median": np.median(sites)}


def generated_towns(installed: Installation) -> None:
    cases = [(seed, lots_sell) for lots_sell in (True, False) for seed in (1, 2)]
    show("Land in generated towns", [generated_land(installed, *case) for case in cases])


if __name__ == "__main__":
    parts = {"real": real_towns, "generated": generated_towns}
    with installation() as installed:
        for part in sys.argv[1:] or parts:
            parts[part](installed)
