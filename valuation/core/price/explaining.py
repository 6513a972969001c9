"""Why a parcel has its price: what drives it, and which sales it is like."""

from typing import Any

import numpy as np
import pandas as pd

from parcelsight.summary import Summary
from valuation.core.price.model import Inputs, PriceModel
from valuation.core.price.schema import PLACE, WEAR, YEAR, Schema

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


def value_drivers(model: PriceModel, inputs: Inputs, price: float) -> Summary:
    """Money that adds up from a typical parcel's price to this one's.

    Each driver is its mean effect over several orders of turning the typical parcel into this
    one, which approximates its Shapley value.
    """
    own, typical = inputs.matrix[0], model.typical.copy()
    typical[YEAR] = own[YEAR]
    groups = {
        n: c
        for n, c in model.schema.groups().items()
        if not np.array_equal(own[c], typical[c], equal_nan=True)
    }
    columns, rng = list(groups.values()), np.random.default_rng(0)
    orders = [
        order[::step]
        for order in (rng.permutation(len(groups)) for _ in range(ORDERS))
        for step in (1, -1)
    ]
    paths = np.tile(typical, (len(orders), len(groups) + 1, 1))
    for path, order in zip(paths, orders, strict=True):
        for step, group in enumerate(order, start=1):
            path[step:, columns[group]] = own[columns[group]]
    prices = np.exp(
        model.ensemble.predict(paths.reshape(-1, len(own)), int(inputs.folds[0]))
    ).reshape(len(orders), -1)
    amounts = np.mean(
        [np.diff(path)[np.argsort(order)] for path, order in zip(prices, orders, strict=True)],
        axis=0,
    )

    drivers = [
        {
            "name": model.schema.label(name),
            "value": _shown(model.schema, name, own),
            "typical": _shown(model.schema, name, typical),
            "amount": amount,
        }
        for name, amount in zip(groups, amounts, strict=True)
    ]
    running = prices[0, -1]
    for name, effect in (
        ("pictures", inputs.picture_effects[0]),
        ("not yet built", inputs.unbuilt_effects[0]),
    ):
        drivers.append(
            {"name": name, "value": None, "typical": None, "amount": running * np.expm1(effect)}
        )
        running *= np.exp(effect)
    shown = [
        driver | {"amount": round(driver["amount"])}
        for driver in drivers
        if round(driver["amount"])
    ]
    # The starting figure absorbs the rounding, so that the sum is exact.
    base = price - sum(driver["amount"] for driver in shown)
    return {
        "typical_price": base,
        "drivers": sorted(shown, key=lambda driver: -abs(driver["amount"])),
    }


def comparable_sales(
    model: PriceModel, inputs: Inputs, parcel: int, price: float, valued: pd.Timestamp
) -> list[Summary]:
    """The most alike sales of other parcels, adjusted to the valuation date and to this parcel."""
    sold, schema, own = model.sold, model.schema, inputs.matrix[0]
    dates = pd.Series(sold.dates.astype("datetime64[s]"))
    classes = pd.Series(_shown(schema, "property_class", own), dates.index, dtype="str")
    factors = model.index.factors(dates, classes, valued)
    metres = np.linalg.norm(sold.matrix[:, PLACE] - own[PLACE], axis=1)
    nearby = np.sort(np.nan_to_num(metres, nan=np.inf))[: NEARBY_SALES + 1][-1]
    gaps = [
        metres / (nearby + 50) if np.isfinite(nearby) else 0 * factors,
        (sold.estimates + np.log(factors / price)) / UNLIKENESS["estimate"],
        (sold.matrix[:, YEAR] - own[YEAR]) / UNLIKENESS["years"],
        (sold.matrix[:, WEAR] - own[WEAR]) / UNLIKENESS["wear"],
    ]
    for name, column in schema.columns.items():
        theirs, mine = sold.matrix[:, column], own[column]
        if name in OTHER_KIND:
            gaps.append(np.sqrt(OTHER_KIND[name]) * (theirs != mine))
        elif name in ("living_area", "lot_area", "year_built"):
            gap = theirs - mine if name == "year_built" else np.log(theirs / mine)
            gaps.append(np.where(np.isnan(theirs) & np.isnan(mine), 0, gap / UNLIKENESS[name]))
    unlikeness = pd.Series(np.square(np.nan_to_num(gaps, nan=2)).sum(axis=0))[
        sold.parcels != parcel
    ]
    closest = unlikeness.nsmallest(4 * COMPARABLES).index
    comparables = []
    for row in closest[~pd.Series(sold.parcels[closest]).duplicated()][:COMPARABLES]:
        sale_price = round(sold.prices[row])
        at_date, adjusted = (
            round(sale_price * factors[row]),
            round(sale_price * price / np.exp(sold.estimates[row])),
        )
        comparables.append(
            {
                "id": sold.ids[row],
                "sale_date": None if pd.isna(dates[row]) else dates[row].date(),
                "sale_price": sale_price,
                "time_adjustment": at_date - sale_price,
                "other_adjustments": adjusted - at_date,
                "adjusted_price": adjusted,
                "distance_metres": None if np.isnan(metres[row]) else round(float(metres[row])),
                **{
                    name: _shown(schema, name, sold.matrix[row])
                    for name in ("living_area", "year_built", "condition")
                },
            }
        )
    return comparables


def _shown(schema: Schema, name: str, row: np.ndarray) -> Any:
    name = "neighborhood" if name == "location" else name
    value = (
        row[WEAR]
        if name == "condition"
        else row[schema.columns[name]]
        if name in schema.columns
        else np.nan
    )
    if np.isnan(value):
        return None
    if name == "condition":
        return "ABC"[int(value)]
    return (
        schema.categories[name][int(value)] if name in schema.categories else float(f"{value:.7g}")
    )
