"""Works out a scale of numbers or letters from prices, which show which end is best."""

import re

import numpy as np
import pandas as pd

from parcels.core.controls import Controls, curve, price_controls
from parcels.core.frames import SaleFrame
from parcels.core.scale import Scale, grade_key

MIN_SALES = 30
MAX_SALES = 20_000
# In standard errors. A scale read backwards would invert every grade, so ask for much.
CLEAR_EVIDENCE = 3


def infer_scale(grades: pd.Series, sales: SaleFrame) -> Scale:
    """The median grade is B, better ones A and worse ones C. Empty when prices do not tell."""
    steps = _steps(grades)
    if steps.nunique() < 2 or steps.count() < 0.9 * grades.count():
        return {}
    evidence = _evidence(sales.assign(step=_steps(sales["grade"])).dropna(subset="step"))
    if abs(evidence) < CLEAR_EVIDENCE:
        return {}
    wear = -np.sign(evidence) * steps.dropna()
    distinct = wear.groupby(grades.map(grade_key, na_action="ignore")).first().sort_values()
    normal = (distinct if len(distinct) == 3 else wear).quantile(0.5, interpolation="nearest")
    # On a long scale whose grades are well spread, one step is too narrow for "normal".
    reach = 0 if (wear == normal).mean() >= 0.3 or len(distinct) < 7 else np.ptp(distinct) / 8
    parts = {
        "A": distinct < normal - reach,
        "B": (distinct - normal).abs() <= reach,
        "C": distinct > normal + reach,
    }
    return {letter: list(distinct.index[part]) for letter, part in parts.items() if part.any()}


def _steps(grades: pd.Series) -> pd.Series:
    def step(grade: str) -> float:
        key = grade_key(grade)
        if re.fullmatch(r"[0-9]+(\.[0-9]+)?", key):
            return float(key)
        return ord(key[0]) if re.fullmatch(r"[a-i][+-]*", key) else np.nan

    steps = grades.map({grade: step(grade) for grade in grades.dropna().unique()}).astype("float64")
    # Rolls write 0 for "not graded".
    return steps.mask(steps == 0)


def _evidence(sales: SaleFrame) -> float:
    """The t statistic of the grade's effect on price, beyond size, age, time and location."""
    if len(sales) < MIN_SALES:
        return 0
    sales = sales.sample(min(len(sales), MAX_SALES), random_state=0)
    controls = Controls(np.hstack([price_controls(sales), curve(sales["year_built"], knots=3)]))
    rest, used = (
        controls.unexplained(np.column_stack([np.log(sales["price"]), sales["step"]])),
        controls.rank,
    )
    if len(sales) - used < 10 or rest.std(axis=0).min() < 1e-6:
        return 0
    correlation = np.clip(np.corrcoef(rest.T)[0, 1], -0.999, 0.999)
    return float(correlation * np.sqrt((len(sales) - used - 1) / (1 - correlation**2)))
