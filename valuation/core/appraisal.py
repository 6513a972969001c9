"""Puts a parcel's condition, price and discount together, with a reason for each gap."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from parcels.core.roles import CONDITIONS
from valuation.core.buildings import is_bare
from valuation.core.discount.model import DiscountModel, ages_at
from valuation.core.fields import ESTIMATE_FIELDS
from valuation.core.frames import EstimateFrame, FeatureFrame
from valuation.core.price.model import Inputs, PriceModel, Vectors


@dataclass(frozen=True)
class Appraiser:
    """The models, or in the place of each the reason why there is none."""

    price: PriceModel | str
    discount: DiscountModel | str
    why_photos_are_ungraded: str

    def appraise(
        self, parcels: FeatureFrame, vectors: Vectors
    ) -> tuple[EstimateFrame, Inputs | None]:
        """`parcels` have their ranked condition, and each the `date` to value it at."""
        prices, inputs = self._prices(parcels, vectors)
        figures = parcels.filter(ESTIMATE_FIELDS).join([prices, self._discounts(parcels)])
        figures["condition_reason"] = self._condition_reasons(parcels).where(
            parcels["condition"].isna()
        )
        why_no_cost = _first_that_holds(
            (figures["price"].isna(), "The parcel has no price."),
            (parcels["condition"].isna(), "The parcel has no condition."),
            (
                figures["condition_cost"].isna(),
                "The sales do not show prices in condition A beside others.",
            ),
        )
        figures["condition_cost_reason"] = why_no_cost
        return figures[list(ESTIMATE_FIELDS)], inputs

    def wear_of(self, condition: str) -> float:
        """A parcel set to A is priced as `condition_cost` promised, at an A's usual wear."""
        if condition == "A" and not isinstance(self.price, str) and self.price.wear_of_a < 1:
            return self.price.wear_of_a
        return CONDITIONS.index(condition) + 0.5

    def _prices(
        self, parcels: FeatureFrame, vectors: Vectors
    ) -> tuple[pd.DataFrame, Inputs | None]:
        if isinstance(self.price, str):
            empty = dict.fromkeys(["price", "price_low", "price_high", "condition_cost"], np.nan)
            return pd.DataFrame({**empty, "price_reason": self.price}, parcels.index), None
        return self.price.value(parcels, vectors)

    def _discounts(self, parcels: FeatureFrame) -> pd.DataFrame:
        if isinstance(self.discount, str):
            values, basis, reason = np.full(len(parcels), np.nan), "", self.discount
        else:
            ages = ages_at(parcels["date"].dt.year, parcels["year_built"])
            values, basis = (
                self.discount.for_parcels(parcels.assign(age=ages)),
                self.discount.basis,
            )
            reason = (
                "No year built is recorded."
                if self.discount.knows_age
                else "The parcel has no condition."
            )
        # Without a year built, the other reason says all that is known.
        bare = parcels["demolished"] | (is_bare(parcels) & parcels["year_built"].notna())
        discounts = pd.Series(values, parcels.index).round(4).mask(bare)
        reasons = _first_that_holds(
            (bare, "It has no building on record."), (discounts.isna(), reason)
        )
        bases = pd.Series(basis, parcels.index).where(discounts.notna())
        return pd.DataFrame(
            {"discount": discounts, "discount_basis": bases, "discount_reason": reasons}
        )

    def _condition_reasons(self, parcels: FeatureFrame) -> pd.Series:
        roll = ("The roll's grade " + parcels["grade"] + " is not on the condition scale.").fillna(
            "The roll has no grade."
        )
        photo = np.where(
            parcels["has_photo"],
            parcels["photo_refusal"].fillna(self.why_photos_are_ungraded),
            "There is no usable photo.",
        )
        return (roll + " " + photo).mask(parcels["demolished"], "The building is gone.")


def _first_that_holds(*cases: tuple[pd.Series, str]) -> pd.Series:
    reasons = pd.Series(index=cases[0][0].index, dtype="str")
    for holds, reason in reversed(cases):
        reasons[holds] = reason
    return reasons
