"""Adjusts sales to a parcel line by line, as an appraiser's grid does."""

import re

import numpy as np

from valuation.core.explanations.results import GRID_LINES, Difference
from valuation.core.explanations.shown import finely_shown
from valuation.core.price.inputs.directions import names_a_grade, names_an_area
from valuation.core.price.inputs.leaky_names import spaced_name
from valuation.core.price.inputs.parcel_map import OUTLINE, SURROUNDINGS
from valuation.core.price.inputs.schema import BUILT_THAT_YEAR, DERIVED, NO_BUILDING, YEAR, Schema
from valuation.core.price.model import Inputs, PriceModel

_LINE_OF = {
    **dict.fromkeys(["location", *SURROUNDINGS], "location"),
    **dict.fromkeys(["living_area", NO_BUILDING], "size"),
    **dict.fromkeys(["lot_area", *OUTLINE], "lot"),
    **dict.fromkeys(["year_built", BUILT_THAT_YEAR], "age"),
    "condition": "condition",
    "pictures": "pictures",
}
_OF_THE_LOT = re.compile(r"lot|land|acre|frontage")


def log_adjustments(model: PriceModel, inputs: Inputs, rows: list[int]) -> dict[str, np.ndarray]:
    """For each line but time, what it adds in logs to each of these sales.

    Each sold parcel is given this one's facts, a line at a time and in both orders, at the
    valuation date. A line in which the two are alike thus adds exactly nothing.
    """
    schema, own, sold = model.schema, inputs.matrix[0], model.sold
    theirs = np.tile(own, (len(rows), 1))
    theirs[:, : sold.matrix.shape[1]] = sold.matrix[rows]
    theirs[:, YEAR] = own[YEAR]
    bare = schema.columns.get(NO_BUILDING)
    model.blanks.fill(theirs, np.zeros(len(rows), bool) if bare is None else theirs[:, bare] == 1)
    lines: dict[str, list[int]] = {}
    for name, columns in schema.groups().items():
        lines.setdefault(_line_of(schema, name), []).extend(columns)
    paths = np.tile(theirs, (2, len(lines) + 1, 1, 1))
    for path, order in zip(paths, (1, -1), strict=True):
        for step, columns in enumerate(list(lines.values())[::order], start=1):
            path[step:, :, columns] = own[columns]
    log_prices = model.ensemble.predict(paths.reshape(-1, len(own))).reshape(paths.shape[:3])
    forwards, backwards = np.diff(log_prices, axis=1)
    effects = dict(zip(lines, (forwards + backwards[::-1]) / 2, strict=True))
    if model.pictures and sold.picture_effects is not None:
        effects["pictures"] = inputs.picture_effects[0] - sold.picture_effects[rows]
    return {name: effects[name] for name in GRID_LINES if name in effects}


def differences(model: PriceModel, inputs: Inputs, row: int) -> dict[str, list[Difference]]:
    """For each line, the inputs in which a sold parcel differs from this one."""
    schema, found = model.schema, dict[str, list[Difference]]()
    for name in schema.groups():
        if name not in (*DERIVED, "pictures"):
            own, theirs = (
                finely_shown(schema, name, r) for r in (inputs.matrix[0], model.sold.matrix[row])
            )
            if own != theirs:
                unit = schema.units.get(name, "")
                difference = Difference(name=schema.title(name), value=theirs, own=own, unit=unit)
                found.setdefault(_line_of(schema, name), []).append(difference)
    return found


def in_money(price: float, effects: dict[str, float]) -> dict[str, int]:
    """Shares the whole change of a price among the lines, whatever their order."""
    total = sum(effects.values())
    per_log = price * (np.expm1(total) / total if total else 1)
    return {name: round(per_log * effect) for name, effect in effects.items()}


def _line_of(schema: Schema, name: str) -> str:
    label = schema.label(name)
    if name in _LINE_OF or name not in schema.directions:
        return _LINE_OF.get(name, "other")
    if name in schema.numbers and names_an_area(label):
        return "lot" if _OF_THE_LOT.search(spaced_name(label)) else "size"
    return "quality" if name in schema.ranked or names_a_grade(label) else "rooms"
