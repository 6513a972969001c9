"""Asks a trained ensemble what is typical, and what each input is worth."""

import numpy as np
import pandas as pd

from valuation.core.price.inputs.examples import Examples
from valuation.core.price.inputs.schema import WEAR, YEAR, Schema
from valuation.core.price.model import Blanks
from valuation.core.price.stages.applicability import MIN_ALIKE
from valuation.core.price.stages.ensemble import Ensemble


def typical_parcel(
    schema: Schema, ensemble: Ensemble, matrix: np.ndarray, sample: np.ndarray
) -> np.ndarray:
    """Of median size and the commonest kind, in a place of median worth."""
    columns = pd.DataFrame(matrix)
    typical = columns.quantile(0.5, interpolation="lower").where(columns.count() >= len(matrix) / 2)
    for column in schema.category_columns:
        typical[column] = columns[column].value_counts(dropna=False).idxmax()
    typical[YEAR] = 0
    candidates = np.tile(typical.to_numpy("float32"), (len(sample), 1))
    location = schema.groups().get("location", [])
    candidates[:, location] = sample[:, location]
    return candidates[np.argsort(ensemble.predict(candidates), kind="stable")[len(candidates) // 2]]


def typical_by_class(examples: Examples, ensemble: Ensemble, most: int) -> dict[int, np.ndarray]:
    """The typical parcel of each class that is valued, from `most` of its places."""
    schema, typical = examples.schema, {}
    for level, _ in enumerate(schema.categories.get("property_class", [])):
        own = examples.where(examples.matrix[:, schema.columns["property_class"]] == level)
        if len(own.matrix) >= MIN_ALIKE:
            sample = own.matrix[own.sample(most)]
            typical[level] = typical_parcel(schema, ensemble, own.matrix, sample)
    return typical


def driver_sizes(
    schema: Schema, ensemble: Ensemble, sample: np.ndarray, typical: np.ndarray
) -> dict[str, float]:
    """The typical change in log price when each driver is given its typical value."""
    groups = schema.groups()
    variants = np.tile(sample, (len(groups) + 1, 1, 1))
    for variant, columns in zip(variants[1:], groups.values(), strict=True):
        variant[:, columns] = typical[columns]
    prices = ensemble.predict(variants.reshape(-1, sample.shape[1])).reshape(len(variants), -1)
    sizes = np.sqrt(((prices[1:] - prices[0]) ** 2).mean(axis=1))
    return dict(zip(groups, sizes.tolist(), strict=True))


def usual_for_blanks(
    schema: Schema, matrix: np.ndarray, bare: np.ndarray, importance: dict[str, float]
) -> Blanks:
    built = matrix if bare.all() else matrix[~bare]
    effects = {
        column: importance[name] / np.sqrt(len(columns))
        for name, columns in schema.groups().items()
        for column in columns
        if np.isnan(built[:, column]).sum() < MIN_ALIKE
    }
    columns = list(effects)
    # An unknown place or level has a meaning of its own to the learners: no premium.
    usual = np.where(
        np.isin(columns, [WEAR, *schema.number_columns]),
        np.nanmedian(built[:, columns], axis=0),
        np.nan,
    )
    only_built = np.isnan(matrix[bare][:, columns]).any(axis=0)
    return Blanks(columns, only_built, usual, np.array(list(effects.values())))
