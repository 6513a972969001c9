"""The market basis: the discount that buyers take off, once location and size are allowed for.

A building that would be the share s of a parcel's value when new, and has lost d of that,
leaves the price at 1 − s·d of the as-new price. That curve is fitted by repeated least squares.
"""

import re
from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd
from scipy.optimize import nnls
from scipy.special import expit, logit
from statsmodels.regression.linear_model import OLS

from parcels.core.controls import Controls, curve, price_controls
from parcels.core.folds import FOLD_COUNT, random_share
from parcels.core.roles import ATTRIBUTE
from parcelsight.errors import NotEnoughDataError
from parcelsight.summary import Summary
from valuation.core.discount.model import DiscountModel, Term, design, wear_steps
from valuation.core.price.screening import as_numbers
from valuation.core.price.window import FEWEST_SALES

MOST_SALES = 50_000
FEWEST_PER_GRADE = 3
# Ages at which a loss may level off. Their mix lets it slow down, as depreciation does.
LEVELLING_AGES = (15, 30, 60, 100)
# One-sided 5%. A weaker sign of loss is no ground for a discount.
CLEAR_LOSS = 1.645
LARGEST_DISCOUNT = 0.9
STEPS = 6
# In median errors: about four standard deviations.
WILD_ERRORS = 6
SALES_PER_CONTROL = 25
# These would absorb the very loss that is to be measured.
_TELLS_AGE_OR_WEAR = re.compile(
    r"year|yr|^age|(?<![rat])age$|eyb|renov|remod|cond|deprec|good|obsol|jahr"
)


def fit_market_discount(
    sales: pd.DataFrame, left_out: Collection[str], stated_share: float, seed: int
) -> tuple[DiscountModel, pd.DataFrame, Summary]:
    """The model, the rows that it used, and an account. `sales` also has `age` and `wear`."""
    knows_age = sales["age"].count() >= FEWEST_SALES
    sales = (
        sales.dropna(subset="age") if knows_age else sales.dropna(subset="wear").assign(age=np.nan)
    )
    if len(sales) < FEWEST_SALES:
        raise NotEnoughDataError(
            f"The market basis needs {FEWEST_SALES} sales with a year built or a condition."
        )
    sales = _without_wild_prices(
        sales.sample(min(len(sales), MOST_SALES), random_state=seed), left_out
    )
    age, wear, log_price = (
        sales["age"].to_numpy(),
        sales["wear"].to_numpy(),
        np.log(sales["price"].to_numpy()),
    )
    oldest = max(float(age.max()), 1) if knows_age else 0
    # A loss that levels off before most of the ages sold cannot be told from no loss at all.
    young = np.quantile(age, 0.05) if knows_age else 0
    ends = [
        *(end for end in LEVELLING_AGES if 2 * young + 5 < end < oldest),
        *([oldest] if knows_age else []),
    ]
    steps = wear_steps(age, wear, np.array([1, 2]), FEWEST_PER_GRADE)
    terms = [*(Term((0, end)) for end in ends), *steps]
    if not terms:
        raise NotEnoughDataError(
            "The sales have no years built, and all but a few share one condition."
        )
    columns, controls = design(terms, age, wear), _controls(sales, left_out)
    shares, origin = _building_shares(sales, stated_share)

    kept, weights, covariance = _fit(log_price, columns, Controls(controls), shares)
    model = DiscountModel(
        "market", [terms[n] for n in kept], weights, covariance, bool(knows_age), bool(steps)
    )
    account = {
        "building_share": round(float(np.median(shares)), 3),
        "building_share_from": origin,
        "youngest_age": float(age.min()) if knows_age else None,
        "notes": _notes(model),
        "held_out": {
            "sales": len(sales),
            **_held_out(sales["id"], seed, log_price, columns, controls, shares),
        },
    }
    return model, sales, account


def _without_wild_prices(sales: pd.DataFrame, left_out: Collection[str]) -> pd.DataFrame:
    """A few lots sold as houses would otherwise outweigh all that age takes."""
    facts = np.hstack([_controls(sales, left_out), curve(sales["age"], 0), curve(sales["wear"], 1)])
    log_price, usual = np.log(sales["price"].to_numpy()), np.ones(len(sales), bool)
    for _ in range(3):
        errors = log_price - facts @ _ridge(facts[usual], log_price[usual])
        usual = np.abs(errors) <= max(WILD_ERRORS * np.median(np.abs(errors)), np.log(1.5))
    return sales[usual]


def _ridge(columns: np.ndarray, response: np.ndarray) -> np.ndarray:
    gram = columns.T @ columns + 1e-3 * np.eye(columns.shape[1])
    return np.linalg.solve(gram, columns.T @ response)


def _controls(sales: pd.DataFrame, left_out: Collection[str]) -> np.ndarray:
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


def _building_shares(sales: pd.DataFrame, stated: float) -> tuple[np.ndarray, str]:
    """The building's share of each parcel's value as it stands."""
    land = sales["land_value"].fillna(sales["total_value"] - sales["building_value"])
    building = sales["building_value"].fillna(sales["total_value"] - sales["land_value"])
    shares = (building / (land + building)).where((building > 0) & (land >= 0))
    if shares.count() < len(sales) / 2:
        return np.full(len(sales), stated), "the jurisdiction's setting"
    return shares.fillna(shares.median()).to_numpy(), "the roll's land and building values"


def _loss(
    weights: np.ndarray, columns: np.ndarray, controls: Controls, shares: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The fall in log price, and how fast it grows with each weight."""
    discount = np.minimum(columns @ weights, LARGEST_DISCOUNT)
    # A lot that is dear for reasons unseen would tie a small share to a high price, and
    # exaggerate the loss. The share that the controls predict is free of that.
    odds = logit(shares.clip(0.05, 0.98)) - np.log(1 - discount)
    as_new = expit(controls.explained(odds))
    through_share = (discount * as_new * (1 - as_new))[:, None] * controls.explained(
        columns / (1 - discount)[:, None]
    )
    left = 1 - as_new * discount
    return -np.log(left), (as_new[:, None] * columns + through_share) / left[:, None]


def _fit(
    log_price: np.ndarray, columns: np.ndarray, controls: Controls, shares: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The terms that show a clear loss, their weights and the weights' covariance."""
    weights = np.zeros(columns.shape[1])
    for _ in range(STEPS):
        loss, slopes = _loss(weights, columns, controls, shares)
        rest = controls.unexplained(np.column_stack([slopes @ weights - loss - log_price, slopes]))
        kept, fitted = _clear_terms(rest[:, 0], rest[:, 1:], controls.rank)
        if fitted is None:
            return kept, np.empty(0), np.empty((0, 0))
        weights[:] = 0
        weights[kept] = fitted.params
        weights *= min(LARGEST_DISCOUNT / (columns @ weights).max(), 1)
    return kept, weights[kept], fitted.cov_params()


def _clear_terms(response: np.ndarray, columns: np.ndarray, used: int) -> tuple[np.ndarray, Any]:
    # A term that the controls explain whole cannot be told apart from them.
    kept = np.flatnonzero(columns.std(axis=0) > 1e-6)
    while len(kept) and len(response) - used - len(kept) >= 10:
        kept = kept[nnls(columns[:, kept], response)[0] > 0]
        if not len(kept):
            break
        regression = OLS(response, columns[:, kept], hasconst=False)
        regression.df_resid = len(response) - used - len(kept)
        fitted = regression.fit(cov_type="HC1")
        if fitted.tvalues.min() >= CLEAR_LOSS:
            return kept, fitted
        kept = np.delete(kept, fitted.tvalues.argmin())
    return kept[:0], None


def _held_out(
    ids: pd.Series,
    seed: int,
    log_price: np.ndarray,
    columns: np.ndarray,
    controls: np.ndarray,
    shares: np.ndarray,
) -> Summary:
    """How much the discount explains, in unseen sales, of what the controls leave unexplained."""
    folds, errors = (random_share(ids, seed) * FOLD_COUNT).astype(int), np.empty((len(ids), 2))
    whole = Controls(controls)
    for held in (folds == fold for fold in np.unique(folds)):
        seen = ~held
        kept, weights, _ = _fit(
            log_price[seen], columns[seen], Controls(controls[seen]), shares[seen]
        )
        prices = np.column_stack(
            [log_price, log_price + _loss(weights, columns[:, kept], whole, shares)[0]]
        )
        errors[held] = prices[held] - controls[held] @ _ridge(controls[seen], prices[seen])
    without, with_discount = (errors**2).sum(axis=0)
    return {"partial_r2": round(float(1 - with_discount / max(without, 1e-12)), 4)}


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
