"""Groups sales by the traits of people that a roll records, which no model may read."""

import pandas as pd

from parcels.core.text import as_text
from valuation.core.price.inputs.numbers import as_numbers

BANDS = 4
# A smaller group would tell of single owners, and nothing of fairness.
MIN_SALES = 5


def groups_of_people(column: pd.Series) -> pd.Series:
    """A category as it is, and a share or an income in four bands."""
    numbers, groups = as_numbers(column), as_text(column)
    if numbers.count() >= 0.9 * column.count() and numbers.nunique() > 2 * BANDS:
        bands = numbers.groupby(pd.qcut(numbers, BANDS, labels=False, duplicates="drop"))
        names = {n: f"{n + 1:.0f}: {each.min():,.6g} to {each.max():,.6g}" for n, each in bands}
        groups = bands.ngroup().map(dict(enumerate(names.values()))).astype("str")
    return groups.mask(groups.map(groups.value_counts()) < MIN_SALES, "(others)")
