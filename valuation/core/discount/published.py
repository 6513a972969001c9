"""The published regression: remaining share on year built and dummies for B and C."""

import numpy as np
import pandas as pd
from statsmodels.regression.linear_model import OLS

from parcelsight.summary import Summary
from valuation.core.discount.cost import MIN_BUILDINGS
from valuation.core.frames import FeatureFrame

SOURCES = {"recorded": "recorded_condition", "predicted": "predicted_condition"}


def comparable_buildings(buildings: FeatureFrame) -> tuple[pd.DataFrame, dict[str, str]]:
    """The sources of condition that can be compared, and the buildings that all of them grade."""
    known = buildings.dropna(subset=["remaining", "year_built"])
    sources = {
        source: name for source, name in SOURCES.items() if known[name].count() >= MIN_BUILDINGS
    }
    return known.dropna(subset=list(sources.values())), sources


def published_regressions(buildings: FeatureFrame) -> Summary:
    known, sources = comparable_buildings(buildings)
    if len(known) < MIN_BUILDINGS:
        return {}
    return {source: _regression(known, known[name]) for source, name in sources.items()}


def _regression(known: pd.DataFrame, letters: pd.Series) -> Summary:
    dummies = pd.get_dummies(letters, drop_first=True, dtype=float)
    columns = pd.concat(
        [pd.DataFrame({"intercept": 1.0, "year built": known["year_built"]}), dummies],
        axis="columns",
    )
    fitted = OLS(known["remaining"], columns).fit()
    terms = pd.DataFrame(
        {"coefficient": fitted.params, "standard_error": fitted.bse, "p_value": fitted.pvalues}
    )
    return {
        "buildings": len(known),
        "adjusted_r2": round(fitted.rsquared_adj, 4),
        "sigma": round(np.sqrt(fitted.scale), 4),
        "f_statistic": round(fitted.fvalue, 1),
        "terms": terms.round(6).reset_index(names="term").to_dict("records"),
    }
