"""A discount as a sum of terms that each grow with age and wear, so that it never falls."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from parcels.core.text import loose_key
from parcelsight.summary import Summary


@dataclass(frozen=True)
class Term:
    """Rises from 0 to 1 over `ages`, for buildings whose wear is at least `wear`."""

    ages: tuple[float, float] | None = None
    wear: float | None = None
    # The share of graded buildings that are this worn, which stands in for a missing grade.
    usual: float = 1

    def values(self, age: np.ndarray, wear: np.ndarray) -> np.ndarray:
        result = np.ones(len(age))
        if self.ages:
            result *= np.clip((age - self.ages[0]) / (self.ages[1] - self.ages[0]), 0, 1)
        if self.wear is not None:
            result *= np.where(np.isnan(wear), self.usual, wear >= self.wear)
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

    def for_parcels(self, parcels: pd.DataFrame) -> np.ndarray:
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
        """What age, B and C add to the discount of these buildings on average, with 95% intervals."""
        ones, rows = np.ones(len(age)), []
        usual_wear = {
            step: np.median(wear[wear // 1 == step])
            for step in range(3)
            if (wear // 1 == step).any()
        }
        contrasts = {}
        if self.knows_age:
            contrasts["ten more years"] = design(self.terms, age + 10, wear) - design(
                self.terms, age, wear
            )
        best, *worse = usual_wear.items() if self.knows_wear else [(0, 0)]
        for step, level in worse:
            name = f"{'ABC'[step]} against {'ABC'[best[0]]}"
            contrasts[name] = design(self.terms, age, level * ones) - design(
                self.terms, age, best[1] * ones
            )
        for name, differences in contrasts.items():
            mean = differences.mean(axis=0)
            effect, error = mean @ self.weights, np.sqrt(mean @ self.covariance @ mean)
            figures = {
                "discount": effect,
                "standard_error": error,
                "low": effect - 1.96 * error,
                "high": effect + 1.96 * error,
            }
            rows.append(
                {"effect": name} | {key: round(float(value), 4) for key, value in figures.items()}
            )
        return rows


def design(terms: list[Term], age: np.ndarray, wear: np.ndarray) -> np.ndarray:
    return np.column_stack([np.empty((len(age), 0)), *(term.values(age, wear) for term in terms)])


def wear_steps(wear: np.ndarray, levels: np.ndarray, fewest: int) -> list[Term]:
    """A term for each level that has enough buildings on both sides."""
    graded, steps, reached = wear[~np.isnan(wear)], [], -np.inf
    for level in levels:
        if min(((graded >= reached) & (graded < level)).sum(), (graded >= level).sum()) >= fewest:
            steps.append(Term(wear=float(level), usual=float((graded >= level).mean())))
            reached = level
    return steps


def ages_at(year: pd.Series | float, year_built: pd.Series) -> np.ndarray:
    return (year - year_built).clip(lower=0).to_numpy("float64")
