"""Finds the columns that look different for sold parcels, and so carry something of the sale.

Using such a column would value sold and unsold parcels by different standards.
"""

import numpy as np
import pandas as pd

from parcels.core.frames import ParcelFrame
from parcels.core.text import as_text
from valuation.core.buildings import is_bare
from valuation.core.frames import TrainingSales
from valuation.core.price.inputs.numbers import as_numbers

MIN_TELLING = 20
BINS = 10
# The share of sold parcels that would have to change for the two to look alike. New streets and
# starter homes sell more often than others, so honest columns differ too, though by much less.
MAX_DISTANCE = 0.5


def alike(sales: TrainingSales, parcels: ParcelFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The sold and the unsold of the commonest class, as other parcels lack its attributes."""
    commonest = sales["property_class"].fillna("").mode()[0]
    usually_bare = is_bare(sales).mean() > 0.5
    sold, unsold = (
        rows[(rows["property_class"].fillna("") == commonest) & (is_bare(rows) == usually_bare)]
        for rows in (sales, parcels[~parcels["parcel"].isin(sales["parcel"])])
    )
    return sold, unsold


def reason_by_sale(sold: pd.DataFrame, unsold: pd.DataFrame, name: str) -> str | None:
    fewest = min(len(sold), len(unsold))
    if fewest < MIN_TELLING:
        return None
    both = pd.concat([sold[name], unsold.reindex(columns=[name])[name]], ignore_index=True)
    is_sold = np.arange(len(both)) < len(sold)

    def is_rare_among_unsold(marked: np.ndarray) -> bool:
        share = marked[is_sold].mean()
        limit = share / (3 if share > 0.5 else 20)
        return marked[~is_sold].mean() < limit and share * fewest >= MIN_TELLING

    if is_rare_among_unsold(both.notna().to_numpy()):
        return "Few but sold parcels have it."
    # Where the plain facts differ too, the unsold are other buildings, and prove nothing.
    facts = (pd.concat([sold[fact], unsold[fact]]) for fact in ("living_area", "year_built"))
    if max(_distance(fact, is_sold) for fact in facts) > MAX_DISTANCE / 2:
        return None
    codes = pd.factorize(_values(both), use_na_sentinel=False)[0]
    if is_rare_among_unsold(codes != np.bincount(codes[~is_sold]).argmax()):
        return "It is the same for nearly all parcels but the sold ones."
    if _distance(both, is_sold) > MAX_DISTANCE:
        return "It looks different for sold and unsold parcels."
    return None


def _values(column: pd.Series) -> pd.Series:
    numbers = as_numbers(column)
    return numbers if numbers.count() >= 0.9 * column.count() else as_text(column).str.lower()


def _distance(column: pd.Series, is_sold: np.ndarray) -> float:
    """The total variation between the sold and the unsold, less what chance would give."""
    values = _values(column)
    if pd.api.types.is_numeric_dtype(values) and values.nunique() > BINS:
        values = values.rank(pct=True) * BINS // 1
    codes = pd.factorize(values, use_na_sentinel=False)[0]
    sold, unsold = (np.bincount(codes[r], minlength=codes.max() + 1) for r in (is_sold, ~is_sold))
    by_chance = np.sqrt((sold + unsold) / len(codes) * (1 / sold.sum() + 1 / unsold.sum())).sum()
    return float(np.abs(sold / sold.sum() - unsold / unsold.sum()).sum() - by_chance) / 2
