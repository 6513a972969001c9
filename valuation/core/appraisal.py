"""Puts a parcel's condition, price and discount together, with a reason for each gap."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date

import numpy as np
import pandas as pd

from parcels.core.roles import CONDITIONS
from valuation.core.buildings import is_bare
from valuation.core.discount.model import DiscountModel, ages_at
from valuation.core.fields import (
    ESTIMATE_FIELDS,
    METHOD_DETAILS,
    METHOD_FIELDS,
    MIN_REMAINING,
    PROBABILITY,
)
from valuation.core.frames import EstimateFrame, FeatureFrame
from valuation.core.methods.finishing import Factor, finish
from valuation.core.methods.model import MethodModel
from valuation.core.price.model import Inputs, PriceModel, Vectors

NO_PRICE = "The parcel has no price."


@dataclass(frozen=True)
class Appraiser:
    """The models, or in the place of each the reason why there is none."""

    price: PriceModel | str
    discount: DiscountModel | str
    why_photos_are_ungraded: str
    # Without them the price model's figures stand alone, as in runs that 0.3 made.
    methods: MethodModel | None = None
    # By group, the method that an analyst has chosen.
    choices: Mapping[str, str] = field(default_factory=dict)
    factors: Sequence[Factor] = ()

    def appraise(
        self, parcels: FeatureFrame, vectors: Vectors
    ) -> tuple[EstimateFrame, Inputs | None]:
        """`parcels` have their ranked condition, and each the `date` to value it at."""
        prices, inputs = self._prices(parcels, vectors)
        if self.methods:
            prices = self._by_methods(self.methods, parcels, prices)
        figures = parcels.filter([*ESTIMATE_FIELDS, PROBABILITY]).join(
            [prices, self._discounts(parcels)]
        )
        figures["condition_reason"] = self._condition_reasons(parcels).where(
            parcels["condition"].isna()
        )
        why_no_cost = _first_that_holds(
            (figures["price"].isna(), NO_PRICE),
            (parcels["condition"].isna(), "The parcel has no condition."),
            (
                figures["condition_cost"].isna(),
                "The sales do not show prices in condition A beside others.",
            ),
        )
        figures["condition_cost_reason"] = why_no_cost
        return figures.filter(
            [*ESTIMATE_FIELDS, *METHOD_FIELDS, PROBABILITY, *METHOD_DETAILS]
        ), inputs

    def wear_of(self, condition: str) -> float:
        """A parcel set to A is priced as `condition_cost` promised, at an A's usual wear."""
        if condition == "A" and not isinstance(self.price, str) and self.price.wear_of_a < 1:
            return self.price.wear_of_a
        return CONDITIONS.index(condition) + 0.5

    def time_factors(self, parcels: FeatureFrame, day: date) -> np.ndarray:
        """What takes a price from each row's date to another day."""
        if isinstance(self.price, str):
            return np.ones(len(parcels))
        return self.price.index.factors(
            parcels["date"], parcels["property_class"], pd.Timestamp(day)
        )

    def market_prices(self, parcels: FeatureFrame) -> pd.DataFrame:
        return _market(self._prices(parcels, {})[0])

    def remaining_shares(self, parcels: FeatureFrame) -> pd.DataFrame:
        """`Appraisal.remaining`."""
        wears = {
            "as_is": parcels["wear"],
            "usual": np.nan,
            "mended": self.wear_of("A"),
            "recorded": parcels["recorded_wear"],
        }
        left = (1 - self._discounts(parcels)["discount"]).clip(lower=MIN_REMAINING)
        shares = pd.DataFrame(np.nan, parcels.index, list(wears))
        if not isinstance(self.discount, str) and self.discount.knows_wear:
            aged = parcels[["property_class"]].assign(age=_ages(parcels))
            for state, wear in wears.items():
                shares[state] = 1 - self.discount.for_parcels(aged.assign(wear=wear)).round(4)
            # A discount that knows no age has no usual wear either.
            shares = shares.fillna(dict.fromkeys(("usual", "recorded"), left))
        return shares.clip(lower=MIN_REMAINING).where(left.notna()).assign(left=left.fillna(1))

    def _by_methods(
        self, methods: MethodModel, parcels: FeatureFrame, modelled: pd.DataFrame
    ) -> pd.DataFrame:
        known = methods.appraisal(
            parcels,
            _market(modelled),
            self.remaining_shares(parcels),
            1 / self.time_factors(parcels, methods.date),
        )
        valued, chosen = methods.value(known, self.choices, modelled["price_reason"].astype("str"))
        figures = finish(parcels, valued, chosen["price_method"], self.factors)
        price, is_market = figures["price"], chosen["price_method"] == "market"
        for name, sign in (("price_low", -1), ("price_high", 1)):
            share = np.exp(sign * chosen["reach"]).mask(
                is_market, modelled[name] / modelled["price"]
            )
            figures[name] = (price * share.fillna(1)).round()
        why_none = modelled["price_reason"] + " The roll has no value for it."
        figures["price_reason"] = why_none.where(price.isna())
        return figures.join(chosen.drop(columns="reach"))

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
            values, basis = (
                self.discount.for_parcels(parcels.assign(age=_ages(parcels))),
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


def _market(prices: pd.DataFrame) -> pd.DataFrame:
    """`Appraisal.market`, from the price model's figures."""
    as_is, usual = prices["price"], prices.get("ungraded_price", np.nan)
    return pd.DataFrame(
        {"as_is": as_is, "usual": usual, "mended": as_is + prices["condition_cost"]}
    )


def _ages(parcels: FeatureFrame) -> np.ndarray:
    return ages_at(parcels["date"].dt.year, parcels["year_built"])


def _first_that_holds(*cases: tuple[pd.Series, str]) -> pd.Series:
    reasons = pd.Series(index=cases[0][0].index, dtype="str")
    for holds, reason in reversed(cases):
        reasons[holds] = reason
    return reasons
