"""Compares a file with what is stored: what would change, and what looks like a mistake.

`given` and `stored` describe the same parcels, row for row, unless a function says otherwise.
"""

from datetime import date

import numpy as np
import pandas as pd

from parcels.core.geometry import ground_metres
from parcels.core.roles import ATTRIBUTE, NUMBER_FACTS
from parcels.core.text import as_text, listing
from parcels.core.units import AREAS

# Fewer parcels prove nothing about a file.
MIN_COMPARED = 10
FAR_METRES = 500
# A revaluation may multiply values by ten, where the assessment level changes with it.
MONEY_FACTOR, AREA_FACTOR = 50, 2
# Metres and feet, their squares, acres against hectares, square metres and square feet; cents
# and thousands.
_UNIT_FACTORS = np.log([3.2808, 10.764, 2.4711, 4046.9, 43_560, 100, 1000])
_MONEY = ("replacement_cost", "land_value", "building_value", "total_value")
YEARS_AHEAD, YEARS_BACK = 2, 50
# Two columns are one if they agree in this share of the parcels that would not by chance.
SAME_COLUMN = 0.6


def label(name: str) -> str:
    return name.removeprefix(ATTRIBUTE).replace("_", " ")


def odd_roll_year(years: pd.Series) -> str | None:
    latest, now = years.max(), date.today().year
    if latest > now + YEARS_AHEAD:
        return (
            f"The roll year {latest:.0f} lies far in the future, and would hide every later roll."
        )
    if latest < now - YEARS_BACK:
        return f"The roll year {latest:.0f} lies over {YEARS_BACK} years back."
    return None


def other_parcels(given: pd.DataFrame, stored: pd.DataFrame) -> str | None:
    """Whether most ids name other properties, by the facts that do not change from year to year."""
    differences = {}
    if "longitude" in given:
        shift = given[["longitude", "latitude"]] - stored[["longitude", "latitude"]]
        east, north = shift.to_numpy("float64").T
        metres = ground_metres(east, north, stored["latitude"].median())
        differences["location"] = pd.Series(np.hypot(*metres.T)).dropna() > FAR_METRES
    if "address" in given:
        new, old = (each["address"].str.extract(r"([1-9]\d*)")[0] for each in (given, stored))
        differences["house number"] = (new != old)[new.notna() & old.notna()]
    if "year_built" in given:
        differences["year built"] = (given["year_built"] - stored["year_built"]).dropna().abs() > 2
    for name in given.columns.intersection(AREAS):
        ratios = _log_ratios(given[name], stored[name])
        differences[label(name)] = (ratios - ratios.median()).abs() > np.log(1.2)
    unlike = [
        f"{name} ({differs.mean():.0%})"
        for name, differs in differences.items()
        if len(differs) >= MIN_COMPARED and differs.mean() > 0.5
    ]
    if not unlike:
        return None
    return (
        "It looks like another town's file. Most of the parcels whose ids are stored have another "
        f"{listing(unlike)}."
    )


def other_streets(addresses: pd.Series, stored: pd.Series) -> str | None:
    """For parcels that are not stored. The two sets of addresses are unrelated."""
    new, old = (_streets(each) for each in (addresses, stored))
    if min(new.nunique(), old.nunique()) < MIN_COMPARED or new.isin(old).mean() >= 0.25:
        return None
    return "It looks like another town's file. Its parcels are new, and so are most of its streets."


def other_units(given: pd.DataFrame, stored: pd.DataFrame) -> list[str]:
    reasons = []
    for name in given.select_dtypes("number").columns.intersection(
        stored.select_dtypes("number").columns
    ):
        ratios = _log_ratios(given[name], stored[name])
        if len(ratios) < MIN_COMPARED:
            continue
        size = abs(usual := ratios.median())
        if name in AREAS or name in _MONEY:
            is_odd = size > np.log(AREA_FACTOR if name in AREAS else MONEY_FACTOR)
        else:
            is_even = ((ratios - usual).abs() < 0.05).mean() > 0.8
            is_odd = (
                name.startswith(ATTRIBUTE) and is_even and min(abs(_UNIT_FACTORS - size)) < 0.02
            )
        if is_odd:
            reasons.append(_in_other_unit(label(name), np.exp(usual)))
    return reasons


def other_price_unit(prices: pd.Series, stored: pd.Series) -> str | None:
    """The two sets of prices are unrelated. Their upper quartiles lie above the nominal ones."""
    new, old = prices[prices > 1], stored[stored > 1]
    if min(len(new), len(old)) < MIN_COMPARED:
        return None
    factor = new.quantile(0.75) / old.quantile(0.75)
    return _in_other_unit("price", factor) if max(factor, 1 / factor) > MONEY_FACTOR else None


def pair_columns(given: pd.DataFrame, stored: pd.DataFrame) -> dict[str, str]:
    """By stored column, the given one that holds the same values."""
    scores = []
    texts = {name: as_text(column) for name, column in given.items()}
    for old, column in stored.items():
        before = as_text(column).dropna()
        if len(before) < MIN_COMPARED or (chance := before.value_counts(normalize=True).max()) == 1:
            continue
        for new, text in texts.items():
            agreement = (text[before.index] == before).mean()
            scores.append(((agreement - chance) / (1 - chance), str(old), str(new)))
    pairs: dict[str, str] = {}
    for score, old, new in sorted(scores, reverse=True):
        if score >= SAME_COLUMN and old not in pairs and new not in pairs.values():
            pairs[old] = new
    return pairs


def column_changes(given: pd.DataFrame, stored: pd.DataFrame, ids: pd.Series) -> pd.DataFrame:
    """For each column that changes, in how many `parcels`, and its largest change by `size`."""
    found = []
    for name in given.columns.intersection(stored.columns):
        new, old = given[name], stored[name]
        is_number = all(map(pd.api.types.is_numeric_dtype, (new, old)))
        if is_number:
            differs = ~np.isclose(new, old, rtol=1e-9, equal_nan=True)
        else:
            new, old = as_text(new), as_text(old)
            differs = (new != old) & (new.notna() | old.notna())
        if differs.any():
            sizes = (
                (new - old)[differs].abs().fillna(0) if is_number else new[differs].notna() * 0.0
            )
            row = sizes.idxmax()
            example = (ids[row], _shown(old[row], name), _shown(new[row], name))
            found.append((name, int(differs.sum()), sizes[row], *example))
    return pd.DataFrame(found, columns=["column", "parcels", "size", "parcel", "from", "to"])


def _shown(value: object, name: str) -> str:
    if pd.isna(value):
        return "blank"
    if not isinstance(value, float):
        return str(value)[:40]
    is_amount = name in NUMBER_FACTS and name != "year_built"
    return f"{round(value, 2):{',' * is_amount}.12g}"


def _log_ratios(given: pd.Series, stored: pd.Series) -> pd.Series:
    return np.log(given.where(given > 0) / stored.where(stored > 0)).dropna()


def _streets(addresses: pd.Series) -> pd.Series:
    """The first long word, which survives the ways to abbreviate the rest."""
    return (
        addresses.astype("str").str.lower().str.extract(r"(\d+[a-z]{2}\b|[^\W\d]{3,})")[0].dropna()
    )


def _in_other_unit(name: str, factor: float) -> str:
    times = f"{factor:,.1f} times" if factor > 1 else f"1/{1 / factor:,.1f} of"
    return f"The {name} looks like another unit. It is typically {times} what is stored."
