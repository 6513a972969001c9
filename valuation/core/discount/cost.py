"""The cost basis: the discount that the roll's percent good or replacement cost shows."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import pandas as pd
from scipy.optimize import nnls
from statsmodels.regression.linear_model import OLS

from parcels.core.folds import fold_numbers
from parcels.core.text import loose_key
from parcelsight.errors import NotEnoughDataError
from parcelsight.summary import Summary
from valuation.core.discount.model import DiscountModel, Term, design, wear_steps
from valuation.core.frames import FeatureFrame

MIN_BUILDINGS = 30
LEVELS_PER_LETTER = 12
MAX_BUILDINGS = 100_000
BUILDINGS_PER_KNOT = 150
MAX_KNOTS = 16
SCORED_BUILDINGS, MAX_SPLITS = 15_000, 5
# Below this many, a grade takes the same toll at every age.
ENOUGH_FOR_INTERACTION = 1000
ENOUGH_FOR_OWN_MODEL = 120


def remaining_share(parcels: FeatureFrame) -> pd.Series:
    """Percent good, or else the building's value over its replacement cost. A zero is a blank."""
    if (parcels["percent_good"] > 0).sum() >= MIN_BUILDINGS:
        share = parcels["percent_good"] / 100
    else:
        share = parcels["building_value"] / parcels["replacement_cost"]
    return share.where((share > 0) & (share < 1.05)).clip(upper=1)


def fit_cost_discount(
    buildings: FeatureFrame, seed: int
) -> tuple[DiscountModel, pd.DataFrame, Summary]:
    """The model, the rows that it used, and its scores."""
    known = buildings[buildings["remaining"].notna()]
    if len(known) < MIN_BUILDINGS or known["remaining"].nunique() < 2:
        raise NotEnoughDataError(
            f"The cost basis needs {MIN_BUILDINGS} buildings with a percent good that varies, "
            "or with a replacement cost and a building value."
        )
    if known["age"].count() >= MIN_BUILDINGS:
        known = known[known["age"].notna()]
    elif known["wear"].count() >= MIN_BUILDINGS:
        known = known[known["wear"].notna()].assign(age=np.nan)
    else:
        raise NotEnoughDataError(
            "The roll has neither years built nor conditions to explain its percent good."
        )
    known = known.sample(min(len(known), MAX_BUILDINGS), random_state=seed)

    # The few buildings in the worst grades make one split's score noisy, so several are pooled.
    splits = int(np.clip(SCORED_BUILDINGS // len(known), 1, MAX_SPLITS))
    errors = pd.concat(_held_out_errors(known, seed + split) for split in range(splits))
    scores = {
        "buildings": len(known),
        "r2": round(float(1 - (errors**2).mean() / known["remaining"].var(ddof=0)), 4),
        "median_error": round(float(errors.abs().median()), 4),
    }
    return _fit_by_class(known), known, scores


def _held_out_errors(known: pd.DataFrame, seed: int) -> pd.Series:
    folds, held_out = fold_numbers(known["id"], seed), np.empty(len(known))
    for held in (folds == fold for fold in np.unique(folds)):
        held_out[held] = _fit_by_class(known[~held]).for_parcels(known[held])
    return held_out - (1 - known["remaining"])


def _fit_by_class(known: pd.DataFrame) -> DiscountModel:
    classes = known.groupby(loose_key(known["property_class"]))
    large = {
        name: _fit(rows) for name, rows in classes if ENOUGH_FOR_OWN_MODEL <= len(rows) < len(known)
    }
    return replace(_fit(known), by_class=large)


def _fit(known: pd.DataFrame) -> DiscountModel:
    age, wear = known["age"].to_numpy(), known["wear"].to_numpy()
    lost, knows_age = 1 - known["remaining"].to_numpy(), not np.isnan(age).any()
    ramps = _age_ramps(age) if knows_age else []
    levels = np.unique(np.floor(wear[~np.isnan(wear)] * LEVELS_PER_LETTER) / LEVELS_PER_LETTER)
    steps = wear_steps(age, wear, levels)
    terms = [Term(), *(Term(ages) for ages in ramps), *steps]
    if len(known) >= ENOUGH_FOR_INTERACTION:
        terms += [replace(step, ages=ages) for step in steps for ages in ramps]
    columns = design(terms, age, wear)
    # Only the constant may be negative, so it is taken out before the signs are constrained.
    centred = (columns - columns.mean(axis=0))[:, 1:]
    rising = nnls(centred, lost - lost.mean())[0] if len(terms) > 1 else []
    kept = np.flatnonzero(np.append(1, rising) > 0)
    fitted = OLS(lost, columns[:, kept]).fit(cov_type="HC1")
    return DiscountModel(
        "cost", [terms[n] for n in kept], fitted.params, fitted.cov_params(), knows_age, bool(steps)
    )


def _age_ramps(age: np.ndarray) -> list[tuple[float, float]]:
    """Spans of age, with fewer buildings in the young ones, where the curve bends most."""
    spans = min(len(age) // BUILDINGS_PER_KNOT + 2, MAX_KNOTS)
    knots = np.unique([0, *np.quantile(age, np.linspace(0, 1, spans + 1)[1:] ** 1.3)])
    return list(pairwise(knots.tolist()))
