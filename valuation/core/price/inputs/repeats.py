"""Finds the columns that only repeat another, as a description repeats its code."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from parcels.core.text import as_text
from valuation.core.frames import TrainingSales
from valuation.core.price.inputs.directions import names_a_grade, names_an_amount
from valuation.core.price.inputs.grades import order_of
from valuation.core.price.inputs.numbers import as_numbers

# The share of the errors in guessing one column that knowing the other must remove, either way.
SAME_LEVELS = 0.95
SAME_RANKS = 0.9995
# Fewer sales off the commonest level could agree by chance.
MIN_TELLING = 20
MAX_LEVELS = 500
_CODES = {"property_class": "the class", "neighborhood": "the neighbourhood", "grade": "condition"}
_NUMBERS = {"living_area": "living area", "lot_area": "lot area", "year_built": "year built"}


def repeated_columns(sales: TrainingSales, labels: Mapping[str, str]) -> dict[str, str]:
    """Why each of the labelled attributes that adds nothing to another column is left out."""
    numbers = {name: as_numbers(sales[name]) for name in labels}
    amounts = [
        name
        for name in labels
        if numbers[name].count() >= 0.9 * sales[name].count()
        and (names_an_amount(labels[name]) or numbers[name].nunique() > 30)
    ]
    reasons = {
        name: f"It repeats {label}."
        for fact, label in _NUMBERS.items()
        for name in amounts
        if _has_same_ranks(numbers[name], sales[fact])
    }

    def merit(name: str) -> tuple[int, bool, int]:
        """Grades come first, then words, which read better than numbers, then short names."""
        grades = order_of(as_text(sales[name]), [], names_a_grade(labels[name]))
        is_number = bool(numbers[name].count())
        is_graded = bool(grades) or (is_number and names_a_grade(labels[name]))
        return -is_graded, is_number and not grades, len(labels[name])

    coded = [name for name in labels if name not in amounts and sales[name].nunique() <= MAX_LEVELS]
    kept = {label: _codes(sales[name]) for name, label in _CODES.items()}
    for name in sorted(coded, key=merit):
        own = _codes(sales[name])
        same = (label for label, other in kept.items() if _tells(own, other) and _tells(other, own))
        if label := next(same, None):
            reasons[name] = f"It repeats {label}."
        else:
            kept[labels[name]] = own
    return reasons


def _has_same_ranks(first: pd.Series, second: pd.Series) -> bool:
    both = pd.concat([first, second], axis="columns").dropna()
    if len(both) < max(MIN_TELLING, first.count()) or both.nunique().min() < MIN_TELLING:
        return False
    return bool(abs(both.rank().corr().iloc[0, 1]) > SAME_RANKS)


def _codes(column: pd.Series) -> np.ndarray:
    return pd.factorize(as_text(column).str.lower(), use_na_sentinel=False)[0]


def _tells(known: np.ndarray, wanted: np.ndarray) -> bool:
    """By Goodman and Kruskal's lambda."""
    width = wanted.max() + 1
    table = np.bincount(known * width + wanted, minlength=(known.max() + 1) * width)
    missed = len(wanted) - table.reshape(-1, width).max(axis=1).sum()
    missed_by_guessing = len(wanted) - np.bincount(wanted).max()
    return missed_by_guessing >= MIN_TELLING and missed <= (1 - SAME_LEVELS) * missed_by_guessing
