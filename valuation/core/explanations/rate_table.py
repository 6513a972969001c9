"""What each input is worth in money, on the typical parcel of one class."""

import numpy as np
import pandas as pd

from valuation.core.explanations.results import Rate, RatedInput, RateTable
from valuation.core.explanations.shown import finely_shown
from valuation.core.price.inputs.choices import DOWN, FREE
from valuation.core.price.inputs.schema import DERIVED, PLACE, WEAR, YEAR, decimal_years
from valuation.core.price.model import PriceModel
from valuation.core.price.stages.applicability import MIN_ALIKE

SHARES = (0.02, 0.1, 0.3, 0.5, 0.7, 0.9, 0.98)
MAX_STEPS = 12
MAX_DATES = 12
# A variant of the typical parcel, what it is called, and the number of sales like it.
Variant = tuple[np.ndarray, float | str | None, int | None]


def rated_classes(model: PriceModel) -> list[str]:
    """The classes that have a typical parcel, the commonest first."""
    names = model.schema.categories.get("property_class", [])
    return [names[level] for level in model.typical_by_class]


def rate_table(model: PriceModel, property_class: str | None, valued: pd.Timestamp) -> RateTable:
    """Each rate changes one input of the typical parcel, and leaves the others as they are."""
    schema, row, sales = model.schema, model.typical.copy(), model.sold.matrix
    if property_class is not None:
        column = schema.columns["property_class"]
        row[column] = schema.categories["property_class"].index(property_class)
        sales = sales[sales[:, column] == row[column]]
    row[YEAR] = schema.market_time(decimal_years(pd.Series([valued])).to_numpy())[0]
    typical = model.typical_for(row)
    names = [
        name for name in schema.groups() if name not in (*DERIVED, "property_class", "pictures")
    ]
    variants = {name: _variants(model, name, typical, sales) for name in names}
    rows = [typical, *(each[0] for group in variants.values() for each in group)]
    prices = iter(np.exp(model.ensemble.predict(np.array(rows))).round().astype(int).tolist())
    base = next(prices)
    inputs = [
        RatedInput(
            name=name,
            label=schema.title(name),
            unit=schema.units.get(name, ""),
            direction=DOWN if name == "condition" else schema.directions.get(name, FREE),
            is_number=name in schema.numbers,
            order=schema.categories.get(name, [])[: schema.ranked.get(name, 0)],
            typical=finely_shown(schema, name, typical),
            rates=[
                Rate(value=value, sales=count, price=(price := next(prices)), change=price - base)
                for _, value, count in group
            ],
        )
        for name, group in variants.items()
    ]
    inputs.sort(key=_spread, reverse=True)
    dates = _over_time(model, property_class, valued, base)
    return RateTable(typical_price=base, sales=len(sales), inputs=inputs, dates=dates)


def _variants(
    model: PriceModel, name: str, typical: np.ndarray, sales: np.ndarray
) -> list[Variant]:
    schema = model.schema
    if name == "location":
        return _places(model, typical, sales)
    column = WEAR if name == "condition" else schema.columns[name]
    known = sales[~np.isnan(sales[:, column]), column]
    steps, counts = np.unique(known, return_counts=True)
    sold = dict(zip(steps.tolist(), counts.tolist(), strict=True))
    if name in schema.categories:
        graded = range(schema.ranked.get(name, 0) if sold else 0)
        sold = dict.fromkeys(graded, 0) | dict(sorted(sold.items(), key=lambda pair: -pair[1]))
    elif name == "condition" and len(steps) > MAX_STEPS:
        sold = dict.fromkeys(np.arange(0.5, 3).tolist())
    elif len(steps) > MAX_STEPS:
        quantiles = np.quantile(known, SHARES)
        steps = (
            np.round(quantiles)
            if "year" in name
            else np.array([f"{q:.2g}" for q in quantiles], float)
        )
        own = typical[[column]][~np.isnan(typical[[column]])]
        steps = steps[(np.abs(steps[:, None] - own) > 0.05 * known.std()).all(axis=1)]
        sold = dict.fromkeys(np.unique(np.append(steps, own).astype("float32")).tolist())
    variants = []
    for step, count in sold.items():
        row = typical.copy()
        row[column] = step
        variants.append((row, finely_shown(schema, name, row), count))
    return variants


def _places(model: PriceModel, typical: np.ndarray, sales: np.ndarray) -> list[Variant]:
    """The typical parcel at the most central sale of each neighbourhood."""
    schema, variants = model.schema, []
    if (column := schema.columns.get("neighborhood")) is None:
        return []
    levels, counts = np.unique(sales[:, column], return_counts=True)
    for level in levels[(counts >= MIN_ALIKE) & ~np.isnan(levels)]:
        places, row = pd.DataFrame(sales[sales[:, column] == level][:, PLACE]), typical.copy()
        row[PLACE] = places.loc[
            (places - places.median()).abs().sum(axis=1, skipna=False).fillna(np.inf).idxmin()
        ]
        row[column] = level
        variants.append((row, finely_shown(schema, "location", row), len(places)))
    return sorted(variants, key=lambda variant: str(variant[1]))


def _over_time(
    model: PriceModel, property_class: str | None, valued: pd.Timestamp, price: int
) -> list[Rate]:
    dates = pd.Series(model.sold.dates.astype("datetime64[s]")).dropna()
    if model.schema.years is None or dates.empty:
        return []
    months = pd.date_range(dates.min(), dates.max(), freq="MS").to_series()
    months = months[:: -(len(months) // MAX_DATES + 1)][::-1]
    classes = pd.Series(property_class, months.index, dtype="str")
    then = (price / model.index.factors(months, classes, valued)).round().astype(int).tolist()
    return [
        Rate(value=f"{month:%b %Y}", sales=None, price=each, change=each - price)
        for month, each in zip(months, then, strict=True)
    ]


def _spread(rated: RatedInput) -> float:
    """How much the input matters among the sales."""
    weights = [1 if rate["sales"] is None else rate["sales"] for rate in rated["rates"]]
    changes = [abs(rate["change"]) for rate in rated["rates"]]
    return float(np.dot(weights, changes) / max(sum(weights), 1))
