"""Fits how much of a price a discount takes.

A building that would be the share s of a parcel's value when new, and has lost d of that,
leaves the price at 1 − s·d of the as-new price. That curve is fitted by repeated least squares.
"""

from typing import Any

import numpy as np
from scipy.optimize import nnls
from scipy.special import expit, logit
from statsmodels.regression.linear_model import OLS

from parcels.core.controls import Controls

# One-sided 5%. A weaker sign of loss is no ground for a discount.
CLEAR_LOSS = 1.645
LARGEST_DISCOUNT = 0.9
STEPS = 6


def fit_loss(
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


def held_out_r2(
    log_price: np.ndarray,
    columns: np.ndarray,
    controls: np.ndarray,
    shares: np.ndarray,
    folds: np.ndarray,
) -> float:
    """How much the discount explains, in unseen sales, of what the controls leave unexplained."""
    whole, errors = Controls(controls), np.empty((len(folds), 2))
    for held in (folds == fold for fold in np.unique(folds)):
        seen = ~held
        kept, weights, _ = fit_loss(
            log_price[seen], columns[seen], Controls(controls[seen]), shares[seen]
        )
        as_new = log_price + _loss(weights, columns[:, kept], whole, shares)[0]
        prices = np.column_stack([log_price, as_new])
        errors[held] = prices[held] - controls[held] @ ridge(controls[seen], prices[seen])
    without, with_discount = (errors**2).sum(axis=0)
    return float(1 - with_discount / max(without, 1e-12))


def ridge(columns: np.ndarray, response: np.ndarray) -> np.ndarray:
    gram = columns.T @ columns + 1e-3 * np.eye(columns.shape[1])
    return np.linalg.solve(gram, columns.T @ response)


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
