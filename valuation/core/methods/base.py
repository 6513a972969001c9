"""What every method is given, and what it returns."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from valuation.core.buildings import is_bare
from valuation.core.frames import FeatureFrame

# Land is worth at most this share of a built parcel in the condition usual for its age.
MAX_LAND_SHARE = 0.8


@dataclass
class Appraisal:
    """What the models say of some parcels, each at its own date. What is unknown is missing."""

    parcels: FeatureFrame
    # The price model's figure: `as_is`, with no grade (`usual`) and in condition A (`mended`).
    market: pd.DataFrame
    # What the discount leaves of the building: the same three and at the roll's grade (`recorded`),
    # all missing where condition plays no part in it. `left` is never missing.
    remaining: pd.DataFrame
    # These three and the levels are of one date. `time` takes a value from it to each parcel's.
    land: pd.Series
    # An ordinary site of the usual size in the same place.
    usual_site: pd.Series
    cost_new: pd.Series
    # The part of the roll's value that is land, where the roll's split is an appraisal of it.
    roll_land: pd.Series
    time: np.ndarray
    # How far the discount's schedule, and not the price model, sets what condition is worth.
    schedule_weight: float

    def land_within(self, value: pd.Series, land: pd.Series) -> pd.Series:
        """The land's part of a value that does not depend on the parcel's condition."""
        return (
            (land * self.time).clip(upper=MAX_LAND_SHARE * value).mask(is_bare(self.parcels), value)
        )


@dataclass
class Valuation:
    # Money that adds up to the price: the `base`, which is missing where the method has nothing to
    # go on, and then columns that `STEPS` names.
    steps: pd.DataFrame
    land: pd.Series
    # What the parcel would gain in condition A.
    gain: pd.Series

    @property
    def price(self) -> pd.Series:
        return self.steps.sum(axis="columns").where(self.steps["base"].notna())


# Its second argument is, for each parcel, what takes the method's figures to the market's level.
Method = Callable[[Appraisal, pd.Series], Valuation]
