"""Land and buildings, fitted together so that their sum explains the sales.

A lot sale shows its land alone. A built sale shows what is left after its building. The roll's own
split, where it has one, is the belief that the sales start from.
"""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from parcels.core.frames import ParcelFrame, SaleFrame
from valuation.core.buildings import is_bare
from valuation.core.land.replacement import Replacement
from valuation.core.land.roll_split import RollSplit, roll_land, roll_value
from valuation.core.land.solving import minimise, robust_loss
from valuation.core.land.surface import LEVEL, NO_LOT, PLACE, SIZE, Surface

SCATTER = 0.12
# How far the sales may move the weights from the roll's, and from a town without a split.
ROLL_SPREADS, BLIND_SPREADS = {"size": 0.05, "place": 0.12}, {"size": 0.1, "place": 0.3}
BLIND_POWERS = [0.35, 0.05, 0.05]
# Built sales tell land from building only faintly, and any misfit would decide it in a large
# office. So the belief in the land's share counts for this many of each hundred built sales.
ROLL_SHARE_WEIGHT, BLIND_SHARE_WEIGHT = 3, 0.5
# A bare lot smaller than nearly every built one cannot be built on.
SMALLEST_SITES, SLIVER_POWER = 0.02, 1.5


@dataclass
class LandModel:
    surface: Surface
    replacement: Replacement
    roll: RollSplit | None
    smallest_site: float

    @classmethod
    def over(cls, parcels: ParcelFrame, sales: SaleFrame, inputs: Collection[str]) -> "LandModel":
        """The model with all that the roll says, and before any sale's price is seen."""
        surface, built = Surface.over(parcels), parcels[~is_bare(parcels)]
        smallest = built.loc[built["lot_area"] > 0, "lot_area"].quantile(SMALLEST_SITES)
        replacement = Replacement.over(sales[~is_bare(sales)], inputs)
        return cls(surface, replacement, RollSplit.fit(surface, parcels), np.nan_to_num(smallest))

    def fit(self, sales: SaleFrame, remaining: pd.Series, building_share: float) -> "LandModel":
        """`remaining` is what the discount leaves of each building. Prices are of one date."""
        land_terms, count = self.surface.terms(sales), len(self.surface.weights)
        sites = self._site_factors(sales, land_terms)
        terms, costs = self.replacement.terms(sales)
        is_built, logs = ~is_bare(sales).to_numpy(), np.log(sales["price"].to_numpy())
        left = remaining.fillna(remaining.median()).fillna(1).clip(lower=0.05).to_numpy() * is_built

        shares = (roll_land(sales) / roll_value(sales))[is_built] if self.roll else pd.Series()
        share = float(np.nan_to_num(shares[shares > 0].median(), nan=1 - building_share))
        share = min(max(share, 0.02), 0.9)
        means, spreads = self._land_prior()
        is_site = is_built & (sites > 0) if (is_built & (sites > 0)).any() else sites > 0
        # The mean of the log of land over price, for these weights, is `centre @ weights + gap`.
        centre = land_terms[is_site].mean(axis=0) if is_site.any() else 0 * means
        gap = (
            np.mean(np.log(sites[is_site]) - logs[is_site]) - np.log(share) if is_site.any() else 0
        )
        means[LEVEL] -= centre @ means + gap
        weight = (ROLL_SHARE_WEIGHT if self.roll else BLIND_SHARE_WEIGHT) / 100 / SCATTER**2
        weight *= max(is_built.sum(), 100) * is_built.any()

        as_new = logs + np.log((1 - share) / np.where(is_built, left, 1)) - costs
        levels = [np.median(as_new[rows]) if rows.any() else 0 for rows in (costs == 0, costs != 0)]
        own_means, own_spreads, bounds = self.replacement.prior(*levels)

        def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
            land = sites * np.exp((land_terms @ weights[:count]).clip(max=40))
            building = left * np.exp((terms @ weights[count:] + costs).clip(max=40))
            price = land + building + 1
            total, slopes = robust_loss(np.log(price) - logs, SCATTER)
            off = centre @ weights[:count] + gap
            of_land = land_terms.T @ (slopes * land / price) + weight * off * centre
            gradient = np.append(of_land, (slopes * building / price) @ terms)
            return total + weight * off**2 / 2, gradient

        weights = minimise(
            loss,
            np.append(means, own_means),
            np.append(spreads, own_spreads),
            np.vstack([self.surface.bounds(), bounds]),
            np.append(land_terms.power(2).sum(axis=0) * share**2, (terms**2).sum(axis=0)),
        )
        return replace(
            self,
            surface=self.surface.fitted(weights[:count]),
            replacement=replace(self.replacement, weights=weights[count:]),
        )

    def values(self, parcels: ParcelFrame) -> tuple[pd.Series, pd.Series]:
        """Each parcel's land, and what an ordinary site of the usual size is worth in its place."""
        terms, weights = self.surface.terms(parcels), self.surface.weights
        logs, sites = terms @ weights, self._site_factors(parcels, terms)
        usual = np.exp(logs - terms[:, SIZE] @ weights[SIZE]) * (sites > 0)
        return pd.Series(np.exp(logs) * sites, parcels.index), pd.Series(usual, parcels.index)

    def _site_factors(self, parcels: ParcelFrame, terms: np.ndarray) -> np.ndarray:
        lots = parcels["lot_area"].where((parcels["lot_area"] > 0) & is_bare(parcels))
        slivers = (lots / self.smallest_site).clip(upper=1).fillna(1).to_numpy() ** SLIVER_POWER
        if self.roll is None:
            return slivers
        on_roll = self.roll.site_factors(parcels, terms @ self.roll.surface.weights)
        return np.where(roll_land(parcels) > 0, on_roll, on_roll * slivers)

    def _land_prior(self) -> tuple[np.ndarray, np.ndarray]:
        means = (self.roll or self).surface.weights * bool(self.roll)
        spreads, allowed = np.full(len(means), 3.0), ROLL_SPREADS if self.roll else BLIND_SPREADS
        spreads[NO_LOT], spreads[SIZE], spreads[PLACE] = 0.3, allowed["size"], allowed["place"]
        if self.roll is None:
            means[SIZE] = BLIND_POWERS
        return means, spreads
