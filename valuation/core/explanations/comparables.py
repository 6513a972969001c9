"""The sales that a parcel is most like, adjusted to it."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from valuation.core.explanations.grid import differences, in_money, log_adjustments
from valuation.core.explanations.results import Comparable
from valuation.core.explanations.shown import shown_value
from valuation.core.price.inputs.schema import PLACE, WEAR, YEAR
from valuation.core.price.model import Inputs, PriceModel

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
# A sale's weight falls with its gross adjustment, plus this much for its own noise.
LEAST_DOUBT = 0.1


def comparable_sales(
    model: PriceModel,
    inputs: Inputs,
    parcel: int,
    price: float,
    valued: pd.Timestamp,
    choices: Mapping[int, bool] | None = None,
    standing: float = 1,
) -> list[Comparable]:
    """The most alike sales of other parcels, adjusted to the valuation date and to this parcel.

    `choices` says, by a sold parcel's key, whether an analyst added or dropped it. `standing` is
    the share of its price that an unfinished or shared building leaves to this parcel.
    """
    sold, schema, own, choices = model.sold, model.schema, inputs.matrix[0], choices or {}
    dates = pd.Series(sold.dates.astype("datetime64[s]"))
    classes = pd.Series(shown_value(schema, "property_class", own), dates.index, dtype="str")
    factors = model.index.factors(dates, classes, valued)
    metres = np.linalg.norm(sold.matrix[:, PLACE] - own[PLACE], axis=1)
    dearer = sold.estimates + np.log(factors * standing / price)
    unlikeness = pd.Series(_unlikeness(model, own, metres, dearer))
    rows = _chosen(sold.parcels, unlikeness[sold.parcels != parcel], choices)
    lines = log_adjustments(model, inputs, rows) if rows and not model.folds else {}
    if unfinished := inputs.unbuilt_effects[0] + np.log(standing):
        lines["unfinished"] = np.full(len(rows), unfinished)
    comparables: list[Comparable] = []
    for place, row in enumerate(rows):
        sale_price = round(sold.prices[row])
        at_date = round(sale_price * factors[row])
        amounts = {"time": at_date - sale_price} | (
            {"other": round(sale_price * price / np.exp(sold.estimates[row])) - at_date}
            if model.folds
            else in_money(at_date, {name: float(line[place]) for name, line in lines.items()})
        )
        net, theirs = sum(amounts.values()), sold.matrix[row]
        comparables.append(
            {
                "id": sold.ids[row],
                "sale_date": None if pd.isna(dates[row]) else dates[row].date(),
                "sale_price": sale_price,
                "time_adjustment": amounts["time"],
                "other_adjustments": net - amounts["time"],
                "adjusted_price": sale_price + net,
                "distance_metres": None if np.isnan(metres[row]) else round(float(metres[row])),
                "living_area": shown_value(schema, "living_area", theirs),
                "year_built": shown_value(schema, "year_built", theirs),
                "condition": shown_value(schema, "condition", theirs),
                "adjustments": amounts,
                "differences": differences(model, inputs, row),
                "net_adjustment": net,
                "gross_adjustment": (gross := sum(map(abs, amounts.values()))),
                "weight": 1 / (gross / max(sale_price, 1) + LEAST_DOUBT),
                "is_added": int(sold.parcels[row]) in choices,
            }
        )
    total = sum(sale["weight"] for sale in comparables)
    for sale in comparables:
        sale["weight"] /= total
    return comparables


def _chosen(parcels: np.ndarray, unlikeness: pd.Series, choices: Mapping[int, bool]) -> list[int]:
    """The most alike sale of each of the most alike parcels, and then of each added one."""
    of_sales = parcels[unlikeness.index]
    closest = unlikeness[~np.isin(of_sales, list(choices))].nsmallest(4 * COMPARABLES).index
    added = (unlikeness[of_sales == key] for key, is_added in choices.items() if is_added)
    return [
        *closest[~pd.Series(parcels[closest]).duplicated()][:COMPARABLES],
        *(sales.idxmin() for sales in added if len(sales)),
    ]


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
