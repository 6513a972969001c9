"""Which method values each parcel, and the figures that the methods share."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date

import numpy as np
import pandas as pd

from valuation.core.frames import FeatureFrame
from valuation.core.land.model import LandModel
from valuation.core.land.roll_split import roll_land, roll_value
from valuation.core.methods import METHODS
from valuation.core.methods.base import Appraisal, Valuation
from valuation.core.methods.groups import Group, group_keys, pools_of

# Outside housing, a figure this many times from the most cautious method's is not believed.
MAX_DISAGREEMENT = 2.5


@dataclass
class MethodModel:
    # The date of the land's values, the costs and the levels.
    date: date
    # None where there are too few sales to fit it.
    land: LandModel | None
    roll_has_split: bool
    building_share: float
    schedule_weight: float
    groups: dict[str, Group]
    # For parcels of a class that it has not seen, and for those unlike their group's sales.
    pools: dict[str, Group]
    largest_house: float

    def appraisal(
        self, parcels: FeatureFrame, market: pd.DataFrame, remaining: pd.DataFrame, time: np.ndarray
    ) -> Appraisal:
        """`time` takes a value from the model's date to each parcel's."""
        on_roll = roll_land(parcels, with_split=self.roll_has_split)
        if self.land:
            (land, site), cost = self.land.values(parcels), self.land.replacement.values(parcels)
        else:
            land = site = market["usual"] * (1 - self.building_share) / time
            cost = pd.Series(np.nan, parcels.index)
            on_roll = on_roll.fillna(roll_value(parcels) * (1 - self.building_share))
        weight = self.schedule_weight
        return Appraisal(parcels, market, remaining, land, site, cost, on_roll, time, weight)

    def value(
        self, known: Appraisal, choices: Mapping[str, str], declined: pd.Series
    ) -> tuple[Valuation, pd.DataFrame]:
        """Values each parcel by its group's method, or else by the most cautious one that can.

        `declined` is why the price model gave no figure.
        The frame has each parcel's `price_method`, its `method_reason` and the interval's `reach`.
        """
        plan = self._plan(known.parcels, choices)
        found = {name: method(known, plan[f"{name}_level"]) for name, method in METHODS.items()}
        prices = pd.DataFrame({name: each.price for name, each in found.items()})
        first = prices.notna().idxmax(axis="columns").where(prices.notna().any(axis="columns"))
        wanted, cautious = (_picked(prices, names) for names in (plan["method"], first))
        is_far = np.abs(np.log(wanted / cautious)) > np.log(MAX_DISAGREEMENT)
        doubt = plan["unlike"].mask(
            is_far & plan["is_checked"], "Its figure is far from the roll's."
        )
        unable = "The " + plan["method"] + " method cannot value it."
        doubt = doubt.mask(wanted.isna(), declined.where(plan["method"] == "market").fillna(unable))
        # A method later in the order is no more cautious, and steps in only where it must.
        order = {name: place for place, name in enumerate(METHODS)}
        is_safer = first.map(order).astype("float64") < plan["method"].map(order).astype("float64")
        falls_back = wanted.isna() | (doubt.notna() & is_safer)
        method = plan["method"].mask(falls_back, first)
        own, pooled = (
            _picked(pd.DataFrame({name: plan[f"{name}_{kind}"] for name in METHODS}), method)
            for kind in ("reach", "pool_reach")
        )
        chosen = {
            "price_method": method,
            "method_reason": plan["why"].mask(falls_back, doubt).where(method.notna()),
            "reach": own.mask(falls_back, np.maximum(own, pooled)),
        }
        steps = pd.concat(each.steps[method == name] for name, each in found.items())
        land, gain = (
            _picked(pd.DataFrame({name: vars(each)[part] for name, each in found.items()}), method)
            for part in ("land", "gain")
        )
        return Valuation(steps.reindex(method.index), land, gain), pd.DataFrame(chosen)

    def defer_to_market(self, why: str) -> None:
        """Leaves every price of the price model as it is. Other methods only fill its gaps."""
        self.schedule_weight = 0
        for group in (*self.groups.values(), *self.pools.values()):
            group.method, group.why, group.ranges, group.is_housing = "market", why, {}, True

    def _plan(self, parcels: FeatureFrame, choices: Mapping[str, str]) -> pd.DataFrame:
        """For each parcel, its group's method and each method's level and reach there."""
        keys, pools = group_keys(parcels), pools_of(parcels, self.largest_house)
        parts = []
        for (key, own_pool), rows in parcels.groupby([keys, pools]):
            group = self.groups.get(key) or self.pools[own_pool]
            part = {
                "method": choices.get(key, group.method),
                "why": "An analyst chose it for the class." if key in choices else group.why,
                "unlike": group.unlike(rows),
                "is_checked": not group.is_housing and key not in choices,
            }
            for name, score in group.scores.items():
                part[f"{name}_level"], part[f"{name}_reach"] = score.level, score.reach
                part[f"{name}_pool_reach"] = self.pools[own_pool].scores[name].reach
            parts.append(pd.DataFrame(part))
        return pd.concat(parts).reindex(parcels.index)


def _picked(table: pd.DataFrame, columns: pd.Series) -> pd.Series:
    """Each row's number in the column that is named for it."""
    places = table.columns.get_indexer(columns)
    values = table.to_numpy("float64")[np.arange(len(table)), places]
    return pd.Series(np.where(places < 0, np.nan, values), table.index)
