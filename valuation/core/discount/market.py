"""The market basis: the discount that buyers take off, once location and size are allowed for."""

import re
from collections.abc import Collection

import numpy as np
import pandas as pd

from parcels.core.controls import Controls, curve, price_controls
from parcels.core.folds import fold_numbers
from parcels.core.roles import ATTRIBUTE
from parcelsight.errors import NotEnoughDataError
from parcelsight.summary import Summary
from valuation.core.discount.model import DiscountModel, Term, design, wear_steps
from valuation.core.discount.price_loss import fit_loss, held_out_r2, ridge
from valuation.core.frames import TrainingSales
from valuation.core.price.inputs.numbers import as_numbers
from valuation.core.price.inputs.window import MIN_SALES

MAX_SALES = 50_000
# Ages at which a loss may level off. Their mix lets it slow down, as depreciation does.
LEVELLING_AGES = (15, 30, 60, 100)
# In median errors: about four standard deviations.
WILD_ERRORS = 6
SALES_PER_CONTROL = 25
# These would absorb the very loss that is to be measured.
_TELLS_AGE_OR_WEAR = re.compile(
    r"year|yr|^age|(?<![rat])age$|eyb|renov|remod|cond|deprec|good|obsol|jahr"
)


def fit_market_discount(
    sales: TrainingSales, left_out: Collection[str], stated_share: float, seed: int
) -> tuple[DiscountModel, pd.DataFrame, Summary]:
    """The model, the rows that it used, and an account. `sales` also has `age` and `wear`."""
    knows_age = sales["age"].count() >= MIN_SALES
    sales = (
        sales.dropna(subset="age") if knows_age else sales.dropna(subset="wear").assign(age=np.nan)
    )
    if len(sales) < MIN_SALES:
        raise NotEnoughDataError(
            f"The market basis needs {MIN_SALES} sales with a year built or a condition."
        )
    sample = sales.sample(min(len(sales), MAX_SALES), random_state=seed)
    sales = _without_wild_prices(sample, left_out)
    age, wear = sales["age"].to_numpy(), sales["wear"].to_numpy()
    steps = wear_steps(age, wear, np.array([1, 2]))
    terms = [*(_age_terms(age) if knows_age else []), *steps]
    if not terms:
        raise NotEnoughDataError(
            "The sales have no years built, and all but a few share one condition."
        )
    columns, controls = design(terms, age, wear), _controls(sales, left_out)
    shares, origin = _building_shares(sales, stated_share)

    log_price = np.log(sales["price"].to_numpy())
    kept, weights, covariance = fit_loss(log_price, columns, Controls(controls), shares)
    explained = held_out_r2(log_price, columns, controls, shares, fold_numbers(sales["id"], seed))
    model = DiscountModel(
        "market", [terms[n] for n in kept], weights, covariance, bool(knows_age), bool(steps)
    )
    account = {
        "building_share": round(float(np.median(shares)), 3),
        "building_share_from": origin,
        "youngest_age": float(age.min()) if knows_age else None,
        "notes": _notes(model),
        "held_out": {"sales": len(sales), "partial_r2": round(explained, 4)},
    }
    return model, sales, account


def _age_terms(age: np.ndarray) -> list[Term]:
    """A loss that levels off before most of the ages sold cannot be told from no loss at all."""
    young, oldest = np.quantile(age, 0.05), max(float(age.max()), 1)
    ends = [end for end in LEVELLING_AGES if 2 * young + 5 < end < oldest]
    return [Term((0, end)) for end in (*ends, oldest)]


def _without_wild_prices(sales: TrainingSales, left_out: Collection[str]) -> pd.DataFrame:
    """A few lots sold as houses would otherwise outweigh all that age takes."""
    facts = np.hstack([_controls(sales, left_out), curve(sales["age"], 0), curve(sales["wear"], 1)])
    log_price, usual = np.log(sales["price"].to_numpy()), np.ones(len(sales), bool)
    for _ in range(3):
        errors = log_price - facts @ ridge(facts[usual], log_price[usual])
        usual = np.abs(errors) <= max(WILD_ERRORS * np.median(np.abs(errors)), np.log(1.5))
    return sales[usual]


def _controls(sales: TrainingSales, left_out: Collection[str]) -> np.ndarray:
    """Location, size and time, and the measured attributes that say most about price."""
    names = [
        name
        for name in sales
        if name.startswith(ATTRIBUTE)
        and name not in left_out
        and not _TELLS_AGE_OR_WEAR.search(name.removeprefix(ATTRIBUTE))
    ]
    numbers = pd.DataFrame({name: as_numbers(sales[name]) for name in names}, sales.index)
    numbers = numbers.loc[:, (numbers.count() > len(sales) / 2) & (numbers.nunique() > 1)]
    telling = (
        numbers.corrwith(np.log(sales["price"])).abs().nlargest(len(sales) // SALES_PER_CONTROL)
    )
    return np.hstack(
        [price_controls(sales), *(curve(numbers[name], knots=0) for name in telling.index)]
    )


def _building_shares(sales: TrainingSales, stated: float) -> tuple[np.ndarray, str]:
    """The building's share of each parcel's value as it stands."""
    land = sales["land_value"].fillna(sales["total_value"] - sales["building_value"])
    building = sales["building_value"].fillna(sales["total_value"] - sales["land_value"])
    shares = (building / (land + building)).where((building > 0) & (land >= 0))
    if shares.count() < len(sales) / 2:
        return np.full(len(sales), stated), "the jurisdiction's setting"
    return shares.fillna(shares.median()).to_numpy(), "the roll's land and building values"


def _notes(model: DiscountModel) -> list[str]:
    notes = []
    if model.knows_age and not any(term.ages for term in model.terms):
        notes.append(
            "After allowing for location and size, sales show no loss with age, so age adds no "
            "discount."
        )
    if model.knows_wear and not any(term.wear for term in model.terms):
        notes.append(
            "After allowing for location and size, sales show no loss with wear, so condition "
            "adds no discount."
        )
    return notes
