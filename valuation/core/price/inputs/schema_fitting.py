"""Decides what each column is to a price model: a number, a grade or a category."""

import re
from collections.abc import Collection, Mapping

import numpy as np
import pandas as pd

from parcels.core.roles import ATTRIBUTE
from parcels.core.text import as_text
from parcels.core.units import unit_of_name
from valuation.core.frames import TrainingSales
from valuation.core.price.inputs.choices import UP, InputChoice
from valuation.core.price.inputs.directions import direction_of, names_a_grade, names_an_amenity
from valuation.core.price.inputs.grades import order_of
from valuation.core.price.inputs.leaky_names import spaced_name
from valuation.core.price.inputs.numbers import as_numbers
from valuation.core.price.inputs.parcel_map import MAP_FACTS
from valuation.core.price.inputs.schema import (
    BUILT_THAT_YEAR,
    DERIVED,
    SLIP_RANGES,
    Schema,
    category_keys,
    decimal_years,
    read_numbers,
    with_building_marked,
)
from valuation.core.price.inputs.titles import SHORT_UNITS, readable_title

MIN_PER_LEVEL = 2
MAX_LEVELS = 500
MAX_GRADES = 60
# Market time ends this many years beyond the fifth sale from either end, so that one stray
# date does not stretch the trend.
STRAY_SALES, STRAY_YEARS = 4, 0.25
# A count that is never zero, and blank at least this often, is blank where there is none.
BLANK_FOR_NONE = 0.2
_AREAS = ("living_area", "lot_area")
_AREAS_ON_THE_MAP = ("map:neighbours_area", "map:neighbours_lot")
_CODES = ("neighborhood", "property_class")
_CODE_NAME = re.compile(
    r"zip|postal|code$|cd$|class$|type$|district|tract|ward$|zon(e|ing)$|nbhd|style$|subdiv"
)


def fit_schema(
    sales: TrainingSales,
    left_out: Collection[str],
    labels: Mapping[str, str],
    choices: Mapping[str, InputChoice],
    roll_levels: Mapping[str, list[str]],
    wear_column: str,
) -> Schema:
    sales = with_building_marked(sales)
    attributes = [name for name in sales if name.startswith(ATTRIBUTE) and name not in left_out]
    # Rounded, so that a few more sales do not move the grid of places.
    origin = sales[["longitude", "latitude"]].median().round(1)
    schema = Schema(
        numbers={},
        categories={},
        origin=(origin.iloc[0], origin.iloc[1]) if origin.count() else None,
        years=_market_years(decimal_years(sales["date"]).dropna()),
        has_wear=sales[wear_column].nunique() > 1,
        wear_column=wear_column,
        labels={name: labels[name] for name in attributes if name in labels}
        | {name: label for name, (label, _) in MAP_FACTS.items() if name in sales},
    )
    for name in [*_AREAS, "year_built", *DERIVED, *_CODES, *attributes, *sales.filter(MAP_FACTS)]:
        if name in left_out:
            continue
        choice = choices.get(name, {})
        _add_title(schema, name, choice)
        if _is_number(sales[name], name, schema.label(name), choice):
            _add_number(schema, name, sales, choice)
        else:
            _add_category(schema, name, sales[name], roll_levels.get(name, []), choice)
    if "year_built" in schema.directions and BUILT_THAT_YEAR in schema.numbers:
        schema.directions[BUILT_THAT_YEAR] = schema.directions["year_built"]
    return schema


def levels_of(parcels: pd.DataFrame) -> dict[str, list[str]]:
    """The levels of each attribute that has few enough to be a grade."""
    texts = [name for name in parcels.select_dtypes("str") if name.startswith(ATTRIBUTE)]
    levels = {name: parcels[name].dropna().unique() for name in texts}
    return {name: sorted(found) for name, found in levels.items() if len(found) <= MAX_GRADES}


def _add_title(schema: Schema, name: str, choice: InputChoice) -> None:
    label, unit = MAP_FACTS.get(name, (schema.label(name), ""))
    unit = unit or SHORT_UNITS.get(unit_of_name(label) or "", "")
    schema.titles[name] = choice.get("label") or readable_title(label)
    schema.units[name] = choice.get("unit", unit)


def _is_number(column: pd.Series, name: str, label: str, choice: InputChoice) -> bool:
    is_coded = _CODE_NAME.search(name) or spaced_name(label).endswith(" id")
    is_code = name in _CODES or (is_coded and not names_a_grade(label))
    is_numeric = as_numbers(column).count() >= 0.9 * column.count()
    return is_numeric and not is_code and not choice.get("order")


def _add_number(schema: Schema, name: str, sales: TrainingSales, choice: InputChoice) -> None:
    values, label = read_numbers(sales[name], name), schema.label(name)
    if values.nunique(dropna=False) < 2:
        return
    if name in MAP_FACTS:
        schema.numbers[name] = 0, SLIP_RANGES * max(values.max(), 1)
        direction = choice.get("direction", UP * (name in _AREAS_ON_THE_MAP))
    elif not name.startswith(ATTRIBUTE):
        schema.numbers[name] = -np.inf, np.inf
        direction = choice.get("direction", UP * (name in _AREAS))
    else:
        is_optional = names_an_amenity(label) and not names_a_grade(label)
        if is_optional and values.min() > 0 and values.isna().mean() >= BLANK_FOR_NONE:
            schema.blank_is_none.append(name)
            values = values.fillna(0)
        reach = SLIP_RANGES * max(values.max() - values.min(), 1)
        schema.numbers[name] = values.min() - reach, values.max() + reach
        direction = choice.get("direction", direction_of(label, values, sales))
    if direction:
        schema.directions[name] = direction


def _add_category(
    schema: Schema, name: str, column: pd.Series, on_the_roll: list[str], choice: InputChoice
) -> None:
    keys, texts = category_keys(column), as_text(column)
    counts = keys.value_counts().sort_index().sort_values(ascending=False, kind="stable")
    if counts.empty or counts.iloc[0] == len(column):
        return
    common = counts.index[counts >= MIN_PER_LEVEL][:MAX_LEVELS]
    order, label = choice.get("order", []), schema.label(name)
    if not order and name not in _CODES and len(counts) <= MAX_GRADES:
        order = _no_and_yes(texts, label) or order_of(texts, on_the_roll, names_a_grade(label))
    direction = choice.get("direction", UP) if order else 0
    levels = pd.Series([*(order if direction else []), *texts.groupby(keys).min()[common]])
    if levels.empty:
        return
    is_first = ~category_keys(levels).duplicated()
    schema.categories[name] = levels[is_first].tolist()
    if direction:
        schema.directions[name], schema.ranked[name] = direction, int(is_first[: len(order)].sum())


def _no_and_yes(texts: pd.Series, label: str) -> list[str]:
    """The two levels of a column that says whether there is a garage, a pool or the like."""
    levels = sorted(texts.dropna().unique(), key=str.lower)
    is_flag = {level.lower() for level in levels} in ({"n", "y"}, {"no", "yes"}, {"false", "true"})
    return levels if is_flag and names_an_amenity(label) else []


def _market_years(years: pd.Series) -> tuple[float, float] | None:
    if years.nunique() < 2:
        return None
    first, last = years.nsmallest(STRAY_SALES + 1).max(), years.nlargest(STRAY_SALES + 1).min()
    return (
        max(years.min(), min(first, last) - STRAY_YEARS),
        min(years.max(), max(first, last) + STRAY_YEARS),
    )
