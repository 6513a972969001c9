"""Kinds of property: each class, with its bare lots apart from its built parcels."""

from dataclasses import dataclass

import numpy as np

from valuation.core.price.inputs.schema import NO_BUILDING, Schema

MIN_SALES = 5
MAX_KINDS = 16


@dataclass
class Kinds:
    """Numbers the kinds that have sold often enough. All others share the last number."""

    class_column: int | None
    bare_column: int | None
    codes: list[int]

    @classmethod
    def fit(cls, schema: Schema, matrix: np.ndarray, most: int = MAX_KINDS) -> "Kinds":
        kinds = cls(schema.columns.get("property_class"), schema.columns.get(NO_BUILDING), [])
        codes, counts = np.unique(kinds._codes(matrix), return_counts=True)
        largest = np.argsort(-counts, kind="stable")[:most]
        kinds.codes = codes[largest[counts[largest] >= MIN_SALES]].tolist()
        return kinds

    @property
    def count(self) -> int:
        return len(self.codes) + 1

    def of(self, matrix: np.ndarray) -> np.ndarray:
        matches = self._codes(matrix)[:, None] == np.array(self.codes)
        return np.column_stack([matches, np.ones(len(matrix), bool)]).argmax(axis=1)

    def medians(self, matrix: np.ndarray, values: np.ndarray) -> np.ndarray:
        """Of each kind. One without sales has that of all."""
        kinds = self.of(matrix)
        groups = (values[kinds == kind] for kind in range(self.count))
        return np.array([np.median(group if len(group) else values) for group in groups])

    def _codes(self, matrix: np.ndarray) -> np.ndarray:
        level, bare = (
            np.zeros(len(matrix)) if column is None else np.nan_to_num(matrix[:, column], nan=-1)
            for column in (self.class_column, self.bare_column)
        )
        return (2 * level + (bare > 0)).astype(int)
