"""A discount as a sum of terms that each grow with age and wear, so that it never falls."""

from dataclasses import dataclass, field
from functools import partial

import numpy as np
import pandas as pd
from scipy.optimize import isotonic_regression

from parcels.core.roles import CONDITIONS
from parcels.core.text import loose_key
from parcelsight.summary import Summary
from valuation.core.frames import FeatureFrame

BUILDINGS_PER_AGE_BAND = 40
MAX_AGE_BANDS = 10
MIN_PER_GRADE = 3


@dataclass(frozen=True)
class Term:
    """Rises from 0 to 1 over `ages`, for buildings whose wear is at least `wear`."""

    ages: tuple[float, float] | None = None
    wear: float | None = None
    # Some ages, and the share of graded buildings that are this worn at each. It stands in
    # for a missing grade.
    usual: tuple[tuple[float, ...], tuple[float, ...]] = ((0,), (1,))

    def values(self, age: np.ndarray, wear: np.ndarray) -> np.ndarray:
        result = np.ones(len(age))
        if self.ages:
            result *= np.clip((age - self.ages[0]) / (self.ages[1] - self.ages[0]), 0, 1)
        if self.wear is not None:
            result *= np.where(
                np.isnan(wear), np.interp(np.nan_to_num(age), *self.usual), wear >= self.wear
            )
        return result


@dataclass
class DiscountModel:
    basis: str
    terms: list[Term]
    weights: np.ndarray
    covariance: np.ndarray
    knows_age: bool
    knows_wear: bool
    # Mobile homes and warehouses age unlike houses, so a large class has a model of its own.
    by_class: dict[str, "DiscountModel"] = field(default_factory=dict)

    def for_parcels(self, parcels: FeatureFrame) -> np.ndarray:
        """By each parcel's `age`, `wear` and `property_class`."""
        age, wear = parcels["age"].to_numpy(), parcels["wear"].to_numpy()
        discounts, classes = self.discounts(age, wear), loose_key(parcels["property_class"])
        for name, model in self.by_class.items():
            rows = (classes == name).to_numpy()
            discounts[rows] = model.discounts(age[rows], wear[rows])
        return discounts

    def discounts(self, age: np.ndarray, wear: np.ndarray) -> np.ndarray:
        """NaN without an age, or without a grade where there is nothing else to go by."""
        unknown = np.isnan(age if self.knows_age else wear)
        return np.where(
            unknown, np.nan, np.clip(design(self.terms, age, wear) @ self.weights, 0, 1)
        )

    def effects(self, age: np.ndarray, wear: np.ndarray) -> list[Summary]:
        """What age, B and C add on average to the buildings that have them, with 95% intervals."""
        if self.knows_wear:
            age, wear = age[~np.isnan(wear)], wear[~np.isnan(wear)]
        terms_of, contrasts = partial(design, self.terms), {}
        if self.knows_age:
            contrasts["ten more years"] = terms_of(age + 10, wear) - terms_of(age, wear)
        letters: list[int] = np.unique(wear // 1).astype(int).tolist() if self.knows_wear else []
        for letter in letters[1:]:
            own = wear // 1 == letter
            mended = np.full(own.sum(), np.median(wear[wear // 1 == letters[0]]))
            name = f"{CONDITIONS[letter]} against {CONDITIONS[letters[0]]}"
            contrasts[name] = terms_of(age[own], wear[own]) - terms_of(age[own], mended)
        return [
            {"effect": name, **self._effect(differences.mean(axis=0))}
            for name, differences in contrasts.items()
        ]

    def _effect(self, contrast: np.ndarray) -> Summary:
        effect, error = contrast @ self.weights, np.sqrt(contrast @ self.covariance @ contrast)
        figures = {
            "discount": effect,
            "standard_error": error,
            "low": effect - 1.96 * error,
            "high": effect + 1.96 * error,
        }
        return {name: round(float(value), 4) for name, value in figures.items()}


def design(terms: list[Term], age: np.ndarray, wear: np.ndarray) -> np.ndarray:
    return np.column_stack([np.empty((len(age), 0)), *(term.values(age, wear) for term in terms)])


def wear_steps(age: np.ndarray, wear: np.ndarray, levels: np.ndarray) -> list[Term]:
    """A term for each level that has enough buildings on both sides."""
    age, wear = np.nan_to_num(age[~np.isnan(wear)]), wear[~np.isnan(wear)]
    count = int(np.clip(len(age) // BUILDINGS_PER_AGE_BAND, 1, MAX_AGE_BANDS))
    bands = np.digitize(age, np.quantile(age, np.arange(1, count) / count)) if len(age) else []
    steps, reached = [], -np.inf
    for level in levels:
        better, worse = (wear >= reached) & (wear < level), wear >= level
        if min(better.sum(), worse.sum()) >= MIN_PER_GRADE:
            means = pd.DataFrame({"age": age, "worn": worse}).groupby(bands).mean()
            rising = isotonic_regression(means["worn"]).x
            steps.append(Term(wear=float(level), usual=(tuple(means["age"]), tuple(rising))))
            reached = level
    return steps


def ages_at(year: pd.Series | float, year_built: pd.Series) -> np.ndarray:
    return (year - year_built).clip(lower=0).to_numpy("float64")
