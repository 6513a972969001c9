"""Values a parcel again with some facts changed, from what its run kept of it."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from parcels.core.geometry import ground_metres
from parcels.core.roles import ATTRIBUTE, CONDITIONS, attribute_name
from parcels.core.text import listing
from parcelsight.errors import InputError
from parcelsight.summary import Summary
from valuation.core.appraisal import NO_PRICE, Appraiser
from valuation.core.buildings import is_bare
from valuation.core.explanations.results import Fact, Value
from valuation.core.fields import FACTS, MONEY, ROLL_PARTS
from valuation.core.frames import FeatureFrame
from valuation.core.land.roll_split import roll_value
from valuation.core.methods.groups import group_keys
from valuation.core.price.inputs.schema import (
    DERIVED,
    NO_BUILDING,
    PLACE,
    SLIP_RANGES,
    WEAR,
    Schema,
    category_keys,
)
from valuation.core.price.model import Inputs, PriceModel

# The figures that a change can move, by the field that says why they are empty.
MOVED = {
    "price_reason": ("price", "price_low", "price_high"),
    "discount_reason": ("discount",),
    "condition_cost_reason": ("condition_cost",),
}
LIMITS = {"year_built": (1000, 2200), "living_area": (1, 1e9), "lot_area": (0, 1e12)}
_OF_THE_BUILDING = ["year_built", "living_area"]


def kept_facts(parcels: FeatureFrame) -> pd.DataFrame:
    """Amounts are positive or missing, so that they can divide."""
    facts = parcels.assign(roll_value=roll_value(parcels))[[*FACTS, "wear"]]
    facts[list(ROLL_PARTS)] = parcels[["land_value", "building_value"]]
    facts.loc[is_bare(parcels), _OF_THE_BUILDING] = np.nan
    amounts = ("living_area", "lot_area", "roll_value")
    return facts.assign(**{name: facts[name].where(facts[name] > 0) for name in amounts})


@dataclass
class ValuedParcel:
    """One parcel as a run saw it. `kept` is its estimate and place, with None for a blank."""

    appraiser: Appraiser
    kept: Mapping[str, Any]
    inputs: Inputs | None
    valued: pd.Timestamp

    @property
    def _model(self) -> PriceModel | None:
        price = self.appraiser.price
        return price if self.inputs and not isinstance(price, str) else None

    def changeable(self) -> list[Fact]:
        """The facts that the models read, each with its value and its choices or limits."""
        facts, schema = self._facts(), self._model and self._model.schema
        numbers = {"year_built": LIMITS["year_built"]} | (schema.numbers if schema else {})
        numbers |= LIMITS if self.kept["price_method"] == "cost" else {}
        limits = {
            name: tuple(map(float, LIMITS.get(name) or _possible(*seen)))
            for name, seen in numbers.items()
            if name not in DERIVED
        }
        choices = {"condition": list(CONDITIONS)}
        choices |= {
            name: sorted(each) for name, each in (schema.categories if schema else {}).items()
        }
        return [
            Fact(
                name=name,
                label=schema.title(name) if schema else name.replace("_", " "),
                value=None if pd.isna(facts[name]) else facts[name],
                choices=choices.get(name),
                minimum=limits[name][0] if name in limits else None,
                maximum=limits[name][1] if name in limits else None,
                unit=schema.units.get(name, "") if schema else "",
            )
            for name in dict.fromkeys(["condition", *limits, *choices])
        ]

    def changed(self, changes: Mapping[str, Any]) -> Summary:
        """The run's own figures, moved as far as the models move with the changes.

        What the run knew beyond the facts, such as the pictures' effect, thus stays in them.
        """
        facts = self._facts()
        altered = facts | self._checked(changes)
        if altered["condition"] != facts["condition"]:
            altered["wear"] = altered["given_wear"] = self.appraiser.wear_of(altered["condition"])
        before, after = self._appraise([facts, altered])
        if self.kept["discount"] is None and altered["year_built"] == facts["year_built"]:
            # A year that the price model filled in must not yield a discount.
            after["discount"] = None if before["discount"] is not None else after["discount"]
        is_same_class = altered["property_class"] == facts["property_class"]
        if is_same_class and after.get("price_method") != before.get("price_method"):
            # The other method would start from the roll, which knows nothing of the change.
            after |= dict.fromkeys([*MOVED["price_reason"], "condition_cost"])
            after |= {"price_reason": after["method_reason"], "condition_cost_reason": NO_PRICE}
        result: Summary = {"condition": altered["condition"]}
        for reason, names in MOVED.items():
            moved = {
                name: _move(name, self.kept[name], before[name], after[name]) for name in names
            }
            is_same = moved[names[0]] == self.kept[names[0]]
            result |= moved | {reason: self.kept[reason] if is_same else after[reason]}
        if result["price"] is None:
            result["condition_cost"] = None
        else:
            result["price_low"] = min(result["price_low"], result["price"])
            result["price_high"] = max(result["price_high"], result["price"])
        return result

    def _facts(self) -> dict[str, Any]:
        kept = {name: self.kept[name] for name in (*FACTS, "wear")}
        condition = self.kept["condition"]
        wear = CONDITIONS.index(condition) + 0.5 if condition else None
        facts = dict.fromkeys([*kept, "replacement_cost", "given_wear"]) | self._for_methods()
        facts |= {"condition": condition, "wear": wear}
        if self._model and self.inputs:
            facts |= _decode(self._model.schema, self.inputs.matrix[0])
        return facts | kept

    def _for_methods(self) -> dict[str, float | None]:
        kept, recorded = self.kept, self.kept["recorded_condition"]
        unbuilt = (kept["steps"] or {}).get("unfinished", 0)
        built = kept["price"] - kept["land_price"] if unbuilt else 1
        facts = {
            "total_value": kept["roll_value"],
            "land_value": kept["roll_land_value"],
            "building_value": kept["roll_building_value"],
            "recorded_wear": recorded and CONDITIONS.index(recorded) + 0.5,
            "percent_complete": 100 * built / (built - unbuilt),
        }
        if recorded == kept["condition"]:
            facts["recorded_wear"] = kept["wear"]
        return facts | {name: kept[name] for name in ("longitude", "latitude")}

    def _checked(self, changes: Mapping[str, Any]) -> dict[str, Any]:
        facts = self.changeable()
        known = {
            alias: fact
            for fact in reversed(facts)
            for alias in (fact["label"], fact["name"].removeprefix(ATTRIBUTE))
        } | {fact["name"]: fact for fact in facts}
        # However the office spells its column.
        known |= {
            n: known[a] for n in changes if n not in known and (a := attribute_name(n)) in known
        }
        if unknown := [name for name in changes if name not in known]:
            raise InputError(
                f"The run's models do not read {listing(unknown)} of this parcel. "
                f"They read {listing([fact['label'] for fact in facts], 60)}."
            )
        return {
            known[name]["name"]: _checked_value(known[name], value)
            for name, value in changes.items()
            if value != known[name]["value"]
        }

    def _appraise(self, rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
        model, frame = self._model, pd.DataFrame(rows)
        texts = ["condition", "property_class", "neighborhood"]
        texts += model.schema.categories if model else []
        frame = frame.astype({name: "str" if name in texts else "float64" for name in frame})
        blank = pd.Series(index=frame.index, dtype="str")
        frame = frame.assign(
            parcel=self.kept["parcel_id"],
            date=self.valued,
            condition_score=np.nan,
            **dict.fromkeys(["demolished", "has_photo"], False),
            **dict.fromkeys(
                ["grade", "condition_source", "recorded_condition", "predicted_condition"], blank
            ),
            photo_refusal=blank,
        )
        vectors = {}
        if model and self.inputs and model.schema.vector_width:
            vectors["kept"] = self.inputs.matrix[[0] * len(rows), model.schema.vector_columns]
        # The parcel keeps its method, unless the changes take it out of its class or its sales.
        own = {group_keys(frame)[0]: method} if (method := self.kept["price_method"]) else {}
        figures, _ = replace(self.appraiser, choices=own).appraise(frame, vectors)
        return figures.astype(object).where(figures.notna(), None).to_dict("records")


def _decode(schema: Schema, row: np.ndarray) -> dict[str, Any]:
    """The facts that encode to this row. A blank that the model filled in comes back filled."""
    facts: dict[str, Any] = {"building_value": 1}
    for name, column in schema.columns.items():
        if np.isnan(value := row[column]):
            facts[name] = None
        elif name in schema.categories:
            facts[name] = schema.categories[name][int(value)]
        else:
            facts[name] = float(str(value))
    if facts.get(NO_BUILDING):
        facts["building_value"] = None
    if schema.origin:
        degrees = row[PLACE] / ground_metres(np.ones(1), np.ones(1), schema.origin[1])[0]
        facts["longitude"], facts["latitude"] = degrees + schema.origin
    if not np.isnan(row[WEAR]):
        facts["given_wear"] = facts[schema.wear_column] = float(row[WEAR])
    return {name: value for name, value in facts.items() if name not in DERIVED}


def _possible(low: float, high: float) -> tuple[float, float]:
    """What the model believes of an attribute, less the negatives if no sale had any."""
    reach = SLIP_RANGES * max((high - low) / (2 * SLIP_RANGES + 1), 1)
    return max(low, 0) if low + reach > -1e-6 else low, high


def _checked_value(fact: Fact, value: Any) -> Value:
    if value in (None, "") and (fact["name"] != "condition" or fact["value"] is None):
        return None
    label, choices = fact["label"].capitalize(), fact["choices"]
    if choices:
        *keys, wanted = category_keys(pd.Series([*choices, str(value)]))
        if wanted not in keys:
            raise InputError(f"{label} is one of {listing(choices, 20)}.")
        return choices[keys.index(wanted)]
    try:
        number = float(value)
    except (TypeError, ValueError, OverflowError):
        number = math.nan
    low, high = fact["minimum"] or 0, fact["maximum"] or 0
    if not low <= number <= high:
        raise InputError(f"{label} is a number from {low:.10g} to {high:.10g}.")
    return number


def _move(name: str, kept: float | None, before: float | None, after: float | None) -> float | None:
    if before == after:
        return kept
    if after is None:
        return None
    if name not in MONEY:
        return round(min(max(after + (kept - before if kept and before else 0), 0), 1), 4)
    return round(after * (kept / before if kept and before else 1))
