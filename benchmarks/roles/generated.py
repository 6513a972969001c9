"""Generated tables under offices' own column names.

A layout lists `NAME=kind`. A kind that is a role is that role's true column. With `~` before it,
the column holds such cells and plays no role. With `?`, it may stand in for the true one.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from parcels.core.mapping import Columns
from parcels.core.table import Table, make_table

ROWS = 400
# Kinds that play a role of another name.
_ROLES = {
    **dict.fromkeys(("borough", "map", "block", "lot"), "id"),
    **dict.fromkeys(("number", "street"), "address"),
    **dict.fromkeys(("sale_year", "sale_month"), "date"),
    **dict.fromkeys(("book", "page"), "deed"),
    **dict.fromkeys(("valid_code", "valid_words", "valid_blank"), "valid"),
    **{"acres": "lot_area", "metres": "living_area", "pair": "geometry", "use": "class"},
    **{"east": "x", "north": "y", "zip": "neighborhood", "account": "id", "vi": "vacant_at_sale"},
    **{"prior_price": "price", "prior_date": "date", "flag": "sale_mark", "terms": "sale_mark"},
    **{"grade": "condition", "multi": "parcel_count"},
}


@dataclass
class Labelled:
    table: Table
    # By column: its true role, and any that it may play instead of another column.
    true: dict[str, str]
    allowed: dict[str, str]

    def faults(self, found: Columns) -> tuple[list[str], list[str]]:
        """The wrong roles and the missed ones."""
        given = {
            (name, role)
            for role, expressions in found.items()
            for expression in expressions
            for option in expression.split("|")
            for name in option.split("+")
        }
        stand_ins = {role for name, role in given if self.allowed.get(name) == role}
        wrong = given - self.true.items() - self.allowed.items()
        missed = {pair for pair in self.true.items() - given if pair[1] not in stand_ins}
        return sorted(map("=".join, wrong)), sorted(map("=".join, missed))


def labels(layout: str) -> tuple[dict[str, str], dict[str, str], dict[str, str]]:
    """By column: its kind, its true role, and its allowed one."""
    pairs = (entry.strip().rpartition("=") for entry in layout.split(","))
    marked = {name: kind for name, _, kind in pairs}
    kinds = {name: kind.lstrip("~?") for name, kind in marked.items()}
    roles = {name: _ROLES.get(kind, kind) for name, kind in kinds.items()}
    true = {name: role for name, role in roles.items() if marked[name][0] not in "~?"}
    return kinds, true, {name: role for name, role in roles.items() if marked[name][0] == "?"}


def generate(layout: str, seed: int = 0) -> Labelled:
    kinds, true, allowed = labels(layout)
    rng = np.random.default_rng(seed)
    shared = _cells(rng)
    cells = {
        name: (shared if name in true or name in allowed else _cells(rng))[kind]
        for name, kind in kinds.items()
    }
    return Labelled(make_table(pd.DataFrame(cells).astype("str"), is_text=True), true, allowed)


def _cells(rng: np.random.Generator) -> dict[str, object]:
    def pick(*choices: object) -> np.ndarray:
        return rng.choice(np.array(choices, dtype=object), ROWS)

    def between(low: int, high: int) -> pd.Series:
        return pd.Series(rng.integers(low, high, ROWS))

    def days(start: str) -> pd.Series:
        return pd.Timestamp(start) + pd.to_timedelta(between(0, 900), unit="D")

    row = pd.Series(np.arange(ROWS))
    area = pd.Series(rng.lognormal(7.4, 0.3, ROWS)).astype(int)
    land, building = between(400, 1500) * 100, (area * between(90, 160)).round(-2)
    is_valid = pd.Series(rng.random(ROWS) < 0.6)
    ratio = np.exp(rng.normal(0.1, 0.1, ROWS)) * np.where(is_valid, 1, pick(0, 0, 0.3, 0.5, 4))
    x, y = (pd.Series(start + rng.random(ROWS) / 9).round(6) for start in (-75.2, 39.9))
    sold, number, street = days("2021-01-01"), between(1, 999), pick("ELM ST", "OAK AV", "MILL RD")
    maps, block, lot, deeds = 1 + row // 80, 1 + row // 9 % 9, 1 + row % 80, between(9000, 99000)
    return {
        "id": (row * 37 + 120_450_000).astype(str),
        "account": "R" + (row * 3 + 7001).astype(str),
        "map_id": "F_" + (row * 11 + 700_000).astype(str) + "_2900000",
        **{"borough": pick(3), "map": maps, "block": block, "lot": lot, "counter": row + 1},
        **{"x": x, "y": y, "east": (x + 80) * 500_000, "north": (y - 39) * 300_000},
        "pair": "(" + y.astype(str) + ", " + x.astype(str) + ")",
        "geometry": "POINT (" + x.astype(str) + " " + y.astype(str) + ")",
        **{"number": number, "street": street, "address": number.astype(str) + " " + street},
        **{"neighborhood": between(101, 120), "zip": between(19101, 19120)},
        "class": pick(101, 101, 101, 102, 130, 340),
        "use": pick("Single Family", "Single Family", "Condominium", "Commercial", "Vacant Land"),
        "condition": pick("Good", "Average", "Average", "Fair", "Poor", "Very Good"),
        **{"grade": between(1, 8), "roll_year": pick(2024), "year_built": between(1890, 2020)},
        **{"living_area": area, "metres": area // 11, "lot_area": between(3000, 30_000)},
        **{"acres": between(8, 300) / 100, "lot_unit": pick("A"), "building": pick(1, 1, 1, 1, 2)},
        **{"land_value": land, "building_value": building, "total_value": land + building},
        **{"replacement_cost": building * 13 // 10, "percent_good": between(50, 99)},
        **{"depreciation": between(1, 50), "percent_complete": pick(*[100] * 9, 40)},
        "price": ((land + building) * ratio.astype(float)).round(-2).astype(int) + ~is_valid,
        **{"date": sold.dt.strftime("%m/%d/%Y"), "sale_year": sold.dt.year},
        **{"sale_month": sold.dt.month, "prior_price": between(500, 3000) * 100},
        "prior_date": days("2004-01-01").dt.strftime("%m/%d/%Y"),
        **{"deed": deeds + 2_100_000, "book": deeds // 10, "page": between(1, 400)},
        "valid": is_valid.map({True: "Q", False: "U"}),
        "valid_code": pd.Series(pick("11", "30", "37")).mask(is_valid, "01"),
        "valid_blank": pd.Series(pick("A", "F", "H")).mask(is_valid, ""),
        "valid_words": pd.Series(pick("LOVE AND AFFECTION", "OTHER")).mask(is_valid, "VALID SALE"),
        **{"parcel_count": pick(*[1] * 9, 3), "multi": pick(*"NNNNNNNY"), "vi": pick(*"IIIIV")},
        **{"flag": pick(*"NNNNNNNY"), "terms": pick("Warranty", "Warranty", "Quit Claim")},
        **{"share": pick(*[1] * 9, 0.5), "share_group": pick(*[""] * 9, "120450037")},
        **{"small": between(0, 6), "code": pick(*"ABCDE"), "word": pick("Brick", "Frame", "Gable")},
        **{"name": pick("A", "B"), "fraction": pd.Series(rng.random(ROWS)).round(5)},
    }
