"""Which facts from the parcel map earn a place among the inputs."""

import numpy as np
import pandas as pd

from parcelsight.summary import Summary
from valuation.core.price.inputs.parcel_map import MAP_FACTS

# In standard errors. Ten facts are tried, so ask for much.
CLEAR_EVIDENCE = 3.5
# The share of the held-out errors' variance that a fact must explain.
MIN_EXPLAINED = 0.01
MIN_SALES = 100


def try_map_facts(facts: pd.DataFrame, errors: pd.Series) -> dict[str, Summary]:
    """For each fact, whether it clearly goes with what a model without it got wrong."""
    evidence = {}
    for name, column in facts.items():
        if column.count() >= MIN_SALES and column.nunique() > 1 and errors.nunique() > 1:
            explained = min(column.corr(errors, "spearman") ** 2, 0.999)
            t_value = np.sqrt(explained * (column.count() - 2) / (1 - explained))
            evidence[str(name)] = {
                "fact": MAP_FACTS[str(name)][0],
                "percent_of_errors_explained": round(100 * float(np.nan_to_num(explained)), 1),
                "used": bool(t_value > CLEAR_EVIDENCE and explained > MIN_EXPLAINED),
            }
    return evidence
