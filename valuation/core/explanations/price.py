"""Why a parcel has its price: what drives it, and which sales it is like."""

import numpy as np
import pandas as pd

from parcels.core.roles import CONDITIONS
from valuation.core.explanations.results import Comparable, Driver, Drivers, Value
from valuation.core.fields import STARTS
from valuation.core.price.inputs.schema import PLACE, WEAR, YEAR, Schema
from valuation.core.price.model import Inputs, PriceModel

ORDERS = 4
COMPARABLES = 5
# Each of these makes a sale as unlike as a given distance does.
UNLIKENESS = {
    "estimate": 0.2,
    "living_area": 0.2,
    "lot_area": 1.0,
    "year_built": 25,
    "years": 4,
    "wear": 2,
}
OTHER_KIND = {"property_class": 100, "neighborhood": 1}
NEARBY_SALES = 30


def value_drivers(model: PriceModel, inputs: Inputs, price: int) -> Drivers:
    """Money that adds up from a typical parcel's price to this one's."""
    schema, own, typical = model.schema, inputs.matrix[0], model.typical_for(inputs.matrix[0])
    groups = {
        name: columns
        for name, columns in schema.groups().items()
        if not np.array_equal(own[columns], typical[columns], equal_nan=True)
    }
    amounts, running = _mean_effects(model, inputs, typical, list(groups.values()))
    drivers = [
        _driver(
            schema.label(name), amount, _shown(schema, name, own), _shown(schema, name, typical)
        )
        for name, amount in zip(groups, amounts, strict=True)
    ]
    beyond = {"pictures": inputs.picture_effects[0], "not yet built": inputs.unbuilt_effects[0]}
    for name, effect in beyond.items():
        drivers.append(_driver(name, running * np.expm1(effect)))
        running *= np.exp(effect)
    shown = sorted((each for each in drivers if each["amount"]), key=lambda d: -abs(d["amount"]))
    if shown and not model.folds:
        # The largest driver absorbs the rounding, so that a class has one typical price.
        start = round(np.exp(model.ensemble.predict(typical[None])[0]))
        shown[0]["amount"] += price - start - sum(driver["amount"] for driver in shown)
    return {
        "start": STARTS["market"],
        "typical_price": price - sum(driver["amount"] for driver in shown),
        "drivers": shown,
    }


def comparable_sales(
    model: PriceModel, inputs: Inputs, parcel: int, price: float, valued: pd.Timestamp
) -> list[Comparable]:
    """The most alike sales of other parcels, adjusted to the valuation date and to this parcel."""
    sold, schema, own = model.sold, model.schema, inputs.matrix[0]
    dates = pd.Series(sold.dates.astype("datetime64[s]"))
    classes = pd.Series(_shown(schema, "property_class", own), dates.index, dtype="str")
    factors = model.index.factors(dates, classes, valued)
    metres = np.linalg.norm(sold.matrix[:, PLACE] - own[PLACE], axis=1)
    dearer = sold.estimates + np.log(factors / price)
    unlikeness = pd.Series(_unlikeness(model, own, metres, dearer))[sold.parcels != parcel]
    closest = unlikeness.nsmallest(4 * COMPARABLES).index
    comparables: list[Comparable] = []
    for row in closest[~pd.Series(sold.parcels[closest]).duplicated()][:COMPARABLES]:
        sale_price = round(sold.prices[row])
        at_date = round(sale_price * factors[row])
        adjusted = round(sale_price * price / np.exp(sold.estimates[row]))
        comparables.append(
            {
                "id": sold.ids[row],
                "sale_date": None if pd.isna(dates[row]) else dates[row].date(),
                "sale_price": sale_price,
                "time_adjustment": at_date - sale_price,
                "other_adjustments": adjusted - at_date,
                "adjusted_price": adjusted,
                "distance_metres": None if np.isnan(metres[row]) else round(float(metres[row])),
                "living_area": _shown(schema, "living_area", sold.matrix[row]),
                "year_built": _shown(schema, "year_built", sold.matrix[row]),
                "condition": _shown(schema, "condition", sold.matrix[row]),
            }
        )
    return comparables


def _mean_effects(
    model: PriceModel, inputs: Inputs, typical: np.ndarray, groups: list[list[int]]
) -> tuple[np.ndarray, float]:
    """What each group of columns adds, and the price that they lead to.

    The mean over several orders of turning the typical parcel into this one approximates the
    group's Shapley value.
    """
    own, rng = inputs.matrix[0], np.random.default_rng(0)
    drawn = [rng.permutation(len(groups)) for _ in range(ORDERS)]
    orders = [order[::step] for order in drawn for step in (1, -1)]
    paths = np.tile(typical, (len(orders), len(groups) + 1, 1))
    for path, order in zip(paths, orders, strict=True):
        for step, group in enumerate(order, start=1):
            path[step:, groups[group]] = own[groups[group]]
    log_prices = model.ensemble.predict(paths.reshape(-1, len(own)), int(inputs.folds[0]))
    prices = np.exp(log_prices).reshape(len(orders), -1)
    added = [np.diff(path)[np.argsort(order)] for path, order in zip(prices, orders, strict=True)]
    return np.mean(added, axis=0), prices[0, -1]


def _driver(name: str, amount: float, value: Value = None, typical: Value = None) -> Driver:
    return {"name": name, "value": value, "typical": typical, "amount": round(amount)}


def _unlikeness(
    model: PriceModel, own: np.ndarray, metres: np.ndarray, dearer: np.ndarray
) -> np.ndarray:
    """Of each sale. `dearer` is the log of its estimate over the parcel's price."""
    sold = model.sold.matrix
    rank = min(NEARBY_SALES, len(metres) - 1)
    nearby = np.partition(metres, rank)[rank]
    gaps = [
        metres / (nearby + 50) if np.isfinite(nearby) else np.zeros(len(metres)),
        dearer / UNLIKENESS["estimate"],
        (sold[:, YEAR] - own[YEAR]) / UNLIKENESS["years"],
        (sold[:, WEAR] - own[WEAR]) / UNLIKENESS["wear"],
    ]
    for name, column in model.schema.columns.items():
        theirs, mine = sold[:, column], own[column]
        if name in OTHER_KIND:
            gaps.append(np.sqrt(OTHER_KIND[name]) * (theirs != mine))
        elif name in ("living_area", "lot_area", "year_built"):
            gap = theirs - mine if name == "year_built" else np.log(theirs / mine)
            gaps.append(np.where(np.isnan(theirs) & np.isnan(mine), 0, gap / UNLIKENESS[name]))
    return np.square(np.nan_to_num(gaps, nan=2)).sum(axis=0)


def _shown(schema: Schema, name: str, row: np.ndarray) -> Value:
    name = "neighborhood" if name == "location" else name
    column = WEAR if name == "condition" else schema.columns.get(name)
    if column is None or np.isnan(value := row[column]):
        return None
    if levels := CONDITIONS if name == "condition" else schema.categories.get(name):
        return levels[int(value)]
    return float(f"{value:.7g}")
