"""From a method's figures to a parcel's: unfinished and shared buildings, factors and rounding."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import shapely

from parcels.core.frames import ParcelFrame
from parcels.core.text import loose_key
from valuation.core.methods.base import Valuation

# A building this young is as good as new, whatever word the roll has for it, unless it is damaged.
NEW_YEARS = 1


@dataclass(frozen=True)
class Factor:
    """An analyst's multiplier on the parcels that pass all of its tests."""

    multiplier: float
    property_class: str = ""
    neighborhood: str = ""
    # As WKB. It holds the parcels whose centres lie in it.
    area: bytes = b""

    def applies_to(self, parcels: ParcelFrame) -> np.ndarray:
        passes = np.ones(len(parcels), bool)
        for name in ("property_class", "neighborhood"):
            if wanted := getattr(self, name):
                passes &= (loose_key(parcels[name]) == loose_key(pd.Series([wanted]))[0]).to_numpy()
        if self.area:
            shapely.prepare(area := shapely.make_valid(shapely.from_wkb(self.area)))
            passes &= shapely.intersects_xy(area, parcels["longitude"], parcels["latitude"])
        return passes


def finish(
    parcels: ParcelFrame, valued: Valuation, methods: pd.Series, factors: Sequence[Factor]
) -> pd.DataFrame:
    """Gives `price`, `land_price`, `building_price`, `condition_cost` and `steps`."""
    steps, price, gain = valued.steps.copy(), valued.price, valued.gain
    land = valued.land.clip(upper=price)
    # The roll's value is already that of this parcel's part, as far as it is built.
    is_whole = methods != "trend"
    built = (_given(parcels, "percent_complete") / 100).where(is_whole).fillna(1)
    steps["unfinished"] = (price - land) * (built - 1)
    price, gain = price + steps["unfinished"], gain * built
    multipliers = {
        "share": _given(parcels, "share").where(is_whole).fillna(1),
        "factor": np.prod(
            [np.where(f.applies_to(parcels), f.multiplier, 1) for f in factors], axis=0
        ),
    }
    for name, multiplier in multipliers.items():
        steps[name] = price * (multiplier - 1)
        price, land, gain = (each * multiplier for each in (price, land, gain))
    steps = steps.round()
    price = steps.sum(axis="columns").clip(lower=0).where(price.notna())
    is_land = (land >= price - 1).fillna(False)
    land = land.round().mask(is_land, price)
    is_new = parcels["date"].dt.year - parcels["year_built"] <= NEW_YEARS
    gain = gain.mask((parcels["wear"] < 1) | (is_new & (parcels["wear"] < 2)), 0)
    return pd.DataFrame(
        {
            "price": price,
            "land_price": land,
            "building_price": price - land,
            "condition_cost": gain.round()
            .clip(lower=0)
            .where(price.notna() & parcels["wear"].notna()),
            "steps": _as_json(steps.drop(columns="base")),
        }
    )


def _given(parcels: ParcelFrame, name: str) -> pd.Series:
    """A zero is how rolls leave these blank."""
    values = parcels.get(name, pd.Series(np.nan, parcels.index))
    return values.where(values > 0)


def _as_json(steps: pd.DataFrame) -> pd.Series:
    """Each row's amounts that are not zero, or missing where there are none."""
    text = pd.Series("", steps.index, dtype="str")
    for name, amounts in steps.items():
        own = amounts[amounts.abs() > 0].astype("int64").astype("str")
        text += (f',"{name}":' + own).reindex(steps.index, fill_value="")
    return ("{" + text.str[1:] + "}").where(text != "")
