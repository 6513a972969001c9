"""What the roll's own land values say, if they are appraisals of the land."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from parcels.core.frames import ParcelFrame
from valuation.core.buildings import is_bare
from valuation.core.land.solving import minimise, robust_loss
from valuation.core.land.surface import LEVEL, PLACE, Surface

MIN_PARCELS = 30
# Land that follows its building's value this closely was allotted as a share of the total.
MAX_TIE_TO_BUILDING = 0.6
SCATTER, PLACE_SPREAD = 0.2, 0.4
# A lot this far from its neighbours' on the roll, in log value, is another kind of site.
USUAL_GAP = 0.4


def roll_value(parcels: ParcelFrame) -> pd.Series:
    """The total, or else the sum of its parts. Missing where the roll gives none above zero."""
    parts = parcels[["land_value", "building_value"]].sum(axis="columns", skipna=False)
    total = parcels["total_value"].fillna(parts)
    return total.where(total > 0)


def roll_land(parcels: ParcelFrame, *, with_split: bool = True) -> pd.Series:
    """The roll's land value. All of a bare lot's value is land."""
    rest = (parcels["total_value"] - parcels["building_value"]).clip(lower=0)
    split = parcels["land_value"].fillna(rest) if with_split else pd.Series(np.nan, parcels.index)
    return split.fillna(roll_value(parcels).where(is_bare(parcels)))


@dataclass
class RollSplit:
    # The roll's land values, smoothed.
    surface: Surface
    # Whether the roll gives land to parcels without a lot area, such as condominium units.
    units_have_land: bool

    @classmethod
    def fit(cls, surface: Surface, parcels: ParcelFrame) -> "RollSplit | None":
        land, has_lot = roll_land(parcels), parcels["lot_area"] > 0
        building = roll_value(parcels) - land
        is_site = (land > 0) & (building > 0) & ~is_bare(parcels)
        if is_site.sum() < MIN_PARCELS:
            return None
        terms = surface.terms(parcels[is_site])
        start, spreads = np.zeros(len(surface.weights)), np.full(len(surface.weights), 10.0)
        spreads[PLACE] = PLACE_SPREAD

        def smoothed(values: pd.Series) -> tuple[np.ndarray, np.ndarray]:
            logs = np.log(values[is_site].to_numpy())
            start[LEVEL] = np.median(logs)

            def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
                total, slopes = robust_loss(terms @ weights - logs, SCATTER)
                return total, terms.T @ slopes

            weights = minimise(loss, start, spreads, surface.bounds(), terms.power(2).sum(axis=0))
            return weights, (logs - terms @ weights).clip(-1, 1)

        (weights, of_land), (_, of_building) = smoothed(land), smoothed(building)
        if of_land @ of_building > MAX_TIE_TO_BUILDING * (of_building @ of_building):
            return None
        return cls(surface.fitted(weights), bool(land[~has_lot].median() != 0))

    def site_factors(self, parcels: ParcelFrame, smooth: np.ndarray) -> np.ndarray:
        """How far each lot is from an ordinary site, such as a sliver, back land or a shore lot.

        `smooth` is the log value of the surface. Smaller gaps count as the appraiser's noise.
        """
        land = roll_land(parcels).to_numpy()
        with np.errstate(divide="ignore"):
            gaps = np.nan_to_num(np.log(land) - smooth, nan=0, neginf=-np.inf)
        # Nothing up to the usual gap, and all of it from twice that.
        factors = np.exp(gaps * np.clip(np.abs(gaps) / USUAL_GAP - 1, 0, 1))
        is_unit = ~(parcels["lot_area"] > 0).to_numpy()
        # A zero on a parcel with a lot is more likely a blank than a finding.
        factors[(land == 0) & ~is_unit] = 1
        return np.where(np.isnan(land) & is_unit, float(self.units_have_land), factors)
