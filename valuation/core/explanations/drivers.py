"""What drives a parcel's price, from that of a typical one."""

import numpy as np

from valuation.core.explanations.results import Driver, Drivers, Value
from valuation.core.explanations.shown import finely_shown, shown_value
from valuation.core.fields import STARTS
from valuation.core.price.model import Inputs, PriceModel

ORDERS = 4


def value_drivers(model: PriceModel, inputs: Inputs, price: int) -> Drivers:
    """Money that adds up from a typical parcel's price to this one's."""
    schema, own, typical = model.schema, inputs.matrix[0], model.typical_for(inputs.matrix[0])
    groups = {
        name: columns
        for name, columns in schema.groups().items()
        if not np.array_equal(own[columns], typical[columns], equal_nan=True)
    }
    show = shown_value if model.folds else finely_shown
    amounts, running = _mean_effects(model, inputs, typical, list(groups.values()))
    drivers = [
        _driver(
            schema.title(name),
            amount,
            show(schema, name, own),
            show(schema, name, typical),
        )
        for name, amount in zip(groups, amounts, strict=True)
    ]
    for driver, name in zip(drivers, groups, strict=True):
        driver["unit"] = schema.units.get(name, "")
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
